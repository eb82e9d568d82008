use std::collections::BTreeSet;
use std::sync::LazyLock;

use domain::Version;
use engine::registry::{Share, State};
use engine::select::{RuntimeError, Selector, Signer, Source};
use serde_json::{Value, json};

use crate::support::*;

/// v1 is ACTIVE, and v2 a canary with these settings.
fn with_canary(settings: Value) -> World {
    let mut world = World::after(&["v1"]);
    world.push("v2");
    world.start_canary(GLOBAL, "v2", settings);
    world
}

/// Those of 500 requests that the canary answers.
fn members(world: &World, event: impl Fn(u32) -> Value) -> BTreeSet<u32> {
    let node = world.node();
    (0..500)
        .filter(|&n| node.serve(json!({ "event": event(n) })).source == Source::Canary)
        .collect()
}

fn users(world: &World) -> BTreeSet<u32> {
    members(world, |n| json!({ "userId": n }))
}

#[test]
fn the_active_version_answers_whoever_the_canary_does_not() {
    let choice = |percent| with_canary(json!({ "canaryPercent": percent })).node().serve(json!({}));
    assert_eq!(choice(0).choice(), ("v1", Source::Registry));
    assert_eq!(choice(100).choice(), ("v2", Source::Canary));
}

#[test]
fn a_shadow_answers_nobody() {
    let mut world = World::after(&["v1"]);
    world.push("v2");
    world.walk(GLOBAL, "v2", &[State::Shadow]);
    assert_eq!(world.node().serve(json!({})).choice(), ("v1", Source::Registry));
}

#[test]
fn a_request_is_answered_from_its_own_scope() {
    let mut world = World::after(&["v1"]);
    world.push("v2");
    world.promote("staging", "v2");
    for (scope, version) in [("staging", "v2"), ("acme", "v1"), (GLOBAL, "v1")] {
        assert_eq!(Node { scope: parse(scope), ..world.node() }.serve(json!({})).version, version);
    }
}

#[test]
fn a_key_that_serves_nothing_says_why() {
    let mut world = World::new();
    world.push("v1");
    let error = |world: &World| world.node().try_serve(json!({})).unwrap_err();
    assert_eq!(error(&world), RuntimeError::NothingActive(parse(KEY), parse(GLOBAL)));
    world.promote(GLOBAL, "v1");
    world.set_archived(true);
    assert_eq!(error(&world), RuntimeError::Archived(parse(KEY)));
}

#[test]
fn a_canary_sticks_to_the_user_else_the_session_else_the_event() {
    let world = with_canary(json!({ "canaryPercent": 30 }));
    let expected: BTreeSet<u32> =
        (0..500).filter(|n| Share::bucket("act-3", &n.to_string()) < 3_000).collect();
    let by_user = |n: u32| json!({ "userId": n.to_string(), "sessionId": n + 1, "id": n + 2 });
    assert_eq!(members(&world, by_user), expected);
    assert_eq!(members(&world, |n| json!({ "userId": "", "sessionId": n, "id": n + 2 })), expected);
    assert_eq!(members(&world, |n| json!({ "id": n })), expected);
}

#[test]
fn requests_that_name_nobody_still_split_by_the_share() {
    let mut node = with_canary(json!({ "canaryPercent": 30 })).node();
    let on_canary = (0..500).filter(|n| {
        node.nonce = format!("nonce-{n}");
        node.serve(json!({})).source == Source::Canary
    });
    assert!((110..190).contains(&on_canary.count()));
}

#[test]
fn a_growing_canary_keeps_its_members() {
    let mut world = with_canary(json!({ "canaryPercent": 10 }));
    let early = users(&world);
    world.ask_with(GLOBAL, "v2", State::Canary, json!({ "canaryPercent": 50 }));
    let later = users(&world);
    assert!((25..75).contains(&early.len()) && (205..295).contains(&later.len()));
    assert!(early.is_subset(&later));
}

#[test]
fn the_next_canary_draws_other_users() {
    let mut world = with_canary(json!({ "canaryPercent": 10 }));
    let first = users(&world);
    world.walk(GLOBAL, "v2", &[State::Deprecated, State::Canary]);
    let second = users(&world);
    assert!(first.intersection(&second).count() < second.len() / 3);
}

#[test]
fn a_narrowed_canary_needs_both_the_tenant_and_the_resource() {
    let settings =
        json!({ "canaryTenants": "acme, beta", "canaryResourceFamilies": ["/docs/", "42"] });
    let node = with_canary(settings).node();
    for (event, version) in [
        (json!({ "tenantId": "acme", "resourceUri": "/docs/1" }), "v2"),
        (json!({ "tenantId": "beta", "resourceId": 42 }), "v2"),
        (json!({ "tenantId": "acme2", "resourceUri": "/docs/1" }), "v1"),
        (json!({ "tenantId": "acme", "resourceUri": "/old/docs/1", "resourceId": 421 }), "v1"),
        (json!({ "tenantId": "acme" }), "v1"),
        (json!({ "resourceUri": "/docs/1" }), "v1"),
    ] {
        let served = node.serve(json!({ "event": event }));
        assert_eq!(served.version, version, "{event}");
        // Only a request that the canary could have answered belongs in its comparison.
        assert_eq!(served.claims.assignment.is_some(), version == "v2");
    }
}

#[test]
fn a_canary_that_cannot_render_hands_over_and_is_charged_with_it() {
    let mut world = World::after(&["v1"]);
    world.push_text("v2", &format!("---\n{COMPLETE}\n---\n{{{{ new }}}}"));
    world.start_canary(GLOBAL, "v2", json!({}));
    let served = world.node().serve(json!({}));
    assert_eq!(served.choice(), ("v1", Source::BuildDefault));
    assert_eq!(served.passed_over, Some((parse("v2"), "MISSING_VARIABLE".into())));
    assert!(served.claims.assignment.unwrap().canary);

    world.walk(GLOBAL, "v2", &[State::Active]);
    assert_says(world.node().try_serve(json!({})).unwrap_err(), "missing variable `new`");
}

#[test]
fn a_version_that_cannot_run_falls_back_to_the_default_if_there_is_one() {
    let mut world = with_canary(json!({}));
    world.lose_content("v2");
    let served = world.node().serve(json!({}));
    assert_eq!(served.choice(), ("v1", Source::BuildDefault));
    assert_eq!(served.passed_over, Some((parse("v2"), "CANNOT_RUN".into())));

    let error = Node { can_run: |_| false, ..world.node() }.try_serve(json!({})).unwrap_err();
    assert_eq!(error, RuntimeError::CannotRun(parse(KEY), parse("v1")));
}

#[test]
fn a_scope_falls_back_to_the_global_version_unless_it_took_that_one_out() {
    let mut world = World::new();
    world.push("v1");
    world.promote("staging", "v1");
    for version in ["v2", "v3"] {
        world.push(version);
        world.evaluate(version, score(20));
    }
    world.promote(GLOBAL, "v2");
    world.promote("acme", "v3");
    world.lose_content("v1");
    world.lose_content("v3");
    let serve = |scope| Node { scope: parse(scope), ..world.node() }.try_serve(json!({}));
    assert_eq!(serve("staging").unwrap().choice(), ("v2", Source::BuildDefault));
    assert_eq!(serve("acme").unwrap_err(), RuntimeError::CannotRun(parse(KEY), parse("v3")));
}

#[test]
fn the_configuration_selector_names_the_version_and_ignores_the_canary() {
    static NAMED: LazyLock<[Version; 2]> = LazyLock::new(|| ["v2", "v9"].map(parse));
    let world = with_canary(json!({}));
    let serve = |version| {
        Node { selector: Selector::Configuration(version), ..world.node() }.serve(json!({}))
    };
    assert_eq!(serve(Some(&NAMED[0])).choice(), ("v2", Source::Configuration));
    assert_eq!(serve(Some(&NAMED[1])).choice(), ("v1", Source::BuildDefault));
    assert_eq!(serve(None).choice(), ("v1", Source::BuildDefault));
}

#[test]
fn a_request_id_carries_bundle_arm_and_share_and_digests_of_who_asked_what() {
    let world = with_canary(json!({}));
    let claims = |user: &str, x: u8| {
        world.node().serve(json!({ "event": { "userId": user }, "variables": { "x": x } })).claims
    };
    let first = claims("ada", 1);
    assert_eq!(first.bundle, world.registered("v2").manifest().bundle_hash.short());
    assert_eq!((first.issued_at(), first.assignment.unwrap().share), (world.now, Share::ALL));
    let (other_input, other_user) = (claims("ada", 2), claims("bo", 1));
    assert!(other_input.requester == first.requester && other_input.input != first.input);
    assert!(other_user.requester != first.requester && other_user.input == first.input);
}

#[test]
fn a_request_id_cannot_be_altered_or_invented() {
    let node = World::after(&["v1"]).node();
    let Served { request_id: id, pin, .. } = node.serve(json!({}));
    assert_eq!(Signer::new(&[8; 32]).open_request(&id), None);
    assert_eq!(node.signer.open_request(&pin.replace("pin1", "req1")), None);
    for index in 0..id.len() {
        let other = if &id[index..=index] == "A" { "B" } else { "A" };
        assert_eq!(
            node.signer.open_request(&[&id[..index], other, &id[index + 1..]].concat()),
            None
        );
        assert_eq!(node.signer.open_request(&id[..index]), None);
    }
}

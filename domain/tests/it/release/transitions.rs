use domain::release::BlockerCode::*;
use domain::release::{GateState, Receipt, TransitionError, TransitionRequest};
use engine::input::from_json;
use engine::registry::State::*;
use engine::registry::{Canary, State};
use serde_json::json;

use crate::support::*;

const STATES: [State; 6] = [Available, Shadow, Canary, Active, Deprecated, Retired];

#[test]
fn a_state_is_known_by_its_old_names_in_any_case() {
    for (state, names) in [
        (Available, "AVAILABLE DRAFT COLLECTING REVIEW_ONLY"),
        (Shadow, "SHADOW EVAL_ONLY SHADOW_READY REPLAY_READY"),
        (Canary, "CANARY ACTIVE_FOR_SCOPE CANARY_READY"),
        (
            Active,
            "ACTIVE PRODUCTION PROMOTED RELEASED CURRENT RUNTIME_APPROVED PRODUCTION_APPROVED",
        ),
        (Deprecated, "DEPRECATED ROLLED_BACK WITHDRAWN KILL_SWITCH_ACTIVE"),
        (Retired, "RETIRED"),
    ] {
        for name in names.split(' ') {
            assert_eq!(typed::<State>(json!(format!(" {} ", name.to_lowercase()))), state);
        }
    }
    assert_starts("LIVE".parse::<State>().unwrap_err(), "unknown state \"LIVE\"");
}

#[test]
fn only_the_moves_of_the_ladder_are_legal_and_none_leaves_a_scope_empty() {
    let table: [(&[State], &[State]); 6] = [
        (&[], &[Shadow, Retired]),
        (&[Shadow], &[Available, Canary, Retired]),
        (&[Shadow, Canary], &[Canary, Active, Deprecated, Retired]),
        (&[Shadow, Canary, Active], &[Canary, Deprecated, Retired]),
        (&[Shadow, Canary, Deprecated], &[Canary, Retired]),
        (&[Retired], &[]),
    ];
    for (way, legal) in table {
        for target in STATES {
            let mut world = World::after(&["v1"]);
            world.push("v2");
            world.evaluate("v2", score(20));
            world.walk(GLOBAL, "v2", way);
            let from = world.state(GLOBAL, "v2");
            let (blockers, then) = match legal.contains(&target) {
                false => (vec![IllegalStateTransition], from),
                true if from == Active => (vec![NoOtherActiveRelease], from),
                true => (vec![], target),
            };
            assert_eq!(codes(&world.ask(GLOBAL, "v2", target)), blockers, "{from} to {target}");
            assert_eq!(world.state(GLOBAL, "v2"), then);
        }
    }
}

#[test]
fn each_applied_move_has_its_gate_state() {
    let mut world = World::after(&["v1"]);
    world.push("v2");
    world.evaluate("v2", score(20));
    for (version, target, expected) in [
        ("v2", Shadow, GateState::ReadyForEvalOnly),
        ("v2", Canary, GateState::ReadyForCanary),
        ("v2", Deprecated, GateState::Superseded),
        ("v2", Canary, GateState::ReadyForCanary),
        ("v2", Active, GateState::ReadyForProduction),
        ("v1", Retired, GateState::ReleaseStateUpdated),
    ] {
        let receipt = world.ask(GLOBAL, version, target);
        assert_eq!((receipt.applied, receipt.gate_state), (true, expected));
    }
}

#[test]
fn a_promotion_deprecates_the_version_that_it_displaces() {
    let mut world = World::after(&["v1"]);
    world.push("v2");
    world.start_canary(GLOBAL, "v2", json!({}));
    let expected = json!({
        "registryScope": GLOBAL, "promptKey": KEY, "promptVersion": "v2",
        "previousReleaseStatus": "CANARY", "targetReleaseStatus": "ACTIVE", "applied": true,
        "gateState": "READY_FOR_PRODUCTION", "blockers": [], "waived": [], "executionKey": null, "canary": null, "superseded": "v1",
            "heldBack": [], "restedOn": { "requests": 0, "pairs": 0, "scores": 0 },
        "dryRun": false, "recordedAt": "2026-10-17T12:00:04.000000Z",
    });
    assert_eq!(json!(world.ask(GLOBAL, "v2", Active)), expected);
    assert_eq!(world.serving(GLOBAL), (Some("v2"), None));
    assert_eq!(world.state(GLOBAL, "v1"), Deprecated);
}

#[test]
fn a_blocker_travels_as_its_code_a_space_and_the_remedy() {
    let receipt = World::after(&["v1"]).ask(GLOBAL, "v1", Retired);
    let wire = json!(receipt);
    assert_starts(wire["blockers"][0].as_str().unwrap(), "NO_OTHER_ACTIVE_RELEASE That would");
    assert_eq!(typed::<Receipt>(wire), receipt);
}

#[test]
fn a_dry_run_answers_but_changes_and_records_nothing() {
    let mut world = World::after(&["v1"]);
    world.push("v2");
    let before = (world.prompt.registry.clone(), world.history.clone());
    for (target, blockers) in [(Shadow, vec![]), (Active, vec![IllegalStateTransition])] {
        let receipt = world.ask_with(GLOBAL, "v2", target, json!({ "dryRun": true }));
        assert_eq!((receipt.applied, codes(&receipt)), (false, blockers));
    }
    assert_eq!((world.prompt.registry, world.history), before);
}

#[test]
fn a_resize_keeps_the_salt_and_the_lists_unless_it_names_new_ones() {
    let mut world = World::after(&["v1"]);
    world.push("v2");
    world.start_canary(GLOBAL, "v2", json!({ "canaryPercent": 5, "canaryTenants": " a, b ," }));
    let mut resize = |fields| -> Canary {
        assert!(world.ask_with(GLOBAL, "v2", Canary, fields).applied);
        let release = world.prompt.registry.holder(&parse(GLOBAL), Canary);
        let canary = release.unwrap().canary.clone().unwrap();
        assert!(
            canary.guard.as_ref().is_some_and(|plan| plan.holds && plan.steps == [canary.percent])
        );
        Canary { guard: None, ..canary }
    };
    assert_eq!(
        json!(resize(json!({ "canaryPercent": 12.5 }))),
        json!({ "percent": 12.5, "tenants": ["a", "b"], "resourceFamilies": [], "salt": "act-3" })
    );
    assert_eq!(
        json!(resize(json!({ "canaryTenants": [] }))),
        json!({ "percent": 100, "tenants": [], "resourceFamilies": [], "salt": "act-3" })
    );
}

#[test]
fn a_request_that_could_move_more_traffic_than_meant_is_refused() {
    let body = |fields| {
        let base =
            json!({ "promptKey": KEY, "promptVersion": "v1", "targetReleaseStatus": "ACTIVE" });
        from_json::<TransitionRequest>(&merged(base, fields).to_string())
    };
    for (field, value) in [
        ("canaryPercnt", json!(5)),
        ("canaryPercent", json!(101)),
        ("canaryPercent", json!(-1)),
        ("canaryPercent", json!(0.001)),
        ("targetReleaseStatus", json!("LIVE")),
        ("rationale", json!("x".repeat(2001))),
    ] {
        assert_starts(body(json!({ field: value })).unwrap_err().message, field);
    }

    let mut world = World::after(&["v1"]);
    let act = world.act();
    let error = |fields| world.prompt.transition(&body(fields).unwrap(), &act).unwrap_err();
    assert_eq!(error(json!({ "canaryPercent": 10 })), TransitionError::NotACanary(Active));
    assert_eq!(error(json!({ "canaryTenants": "a" })), TransitionError::NotACanary(Active));
    assert_starts(error(json!({ "promptVersion": "v9" })), "triage has no version v9");
}

#[test]
fn an_archived_key_moves_nowhere_and_comes_back_as_it_was() {
    let mut world = World::after(&["v1"]);
    world.push("v2");
    let before = world.prompt.registry.clone();
    world.set_archived(true);
    world.set_archived(true);
    assert_eq!(codes(&world.ask(GLOBAL, "v2", Shadow)), [KeyArchived]);
    world.set_archived(false);
    assert_eq!(world.prompt.registry, before);
    let headlines: Vec<String> =
        world.history[1..].iter().map(|entry| entry.headline().into()).collect();
    assert_eq!(headlines, ["Prompt archived", "v2 AVAILABLE → SHADOW", "Prompt restored"]);
}

use std::time::Duration;

use engine::registry::State;
use engine::select::{RuntimeError, Signer, Source};
use serde_json::{Value, json};

use crate::support::*;

const QUARTER_HOUR: Duration = Duration::from_secs(15 * 60);

/// Serves an event's first prompt, and returns the request for its next.
fn follow_up(world: &World) -> Value {
    let first = json!({ "event": { "id": "e1" } });
    let pin = world.node().serve(first.clone()).pin;
    merged(first, json!({ "pin": pin }))
}

#[test]
fn a_pin_holds_through_a_promotion_for_fifteen_minutes_however_often_it_is_used() {
    let mut world = World::after(&["v1"]);
    let (mut next, expiry) = (follow_up(&world), world.now + QUARTER_HOUR);
    world.push("v2");
    world.promote(GLOBAL, "v2");

    world.now = expiry - Duration::from_micros(1);
    let held = world.node().serve(next.clone());
    assert_eq!(held.choice(), ("v1", Source::Registry));
    next["pin"] = held.pin.into();
    world.now = expiry;
    assert_eq!(world.node().serve(next).version, "v2");
}

#[test]
fn a_pin_keeps_its_arm_when_the_canary_shrinks() {
    let mut world = World::after(&["v1"]);
    world.push("v2");
    world.start_canary(GLOBAL, "v2", json!({}));
    let next = follow_up(&world);
    world.ask_with(GLOBAL, "v2", State::Canary, json!({ "canaryPercent": 0 }));
    assert_eq!(world.node().serve(next).choice(), ("v2", Source::Canary));
    assert_eq!(world.node().serve(json!({})).version, "v1");
}

#[test]
fn a_rollback_ends_the_hold_also_in_a_scope_that_inherits() {
    for scope in [GLOBAL, "acme"] {
        let mut world = World::after(&["v1", "v2"]);
        let node = |world: &World| Node { scope: parse(scope), ..world.node() };
        let first = node(&world).serve(json!({}));
        world.roll_back(json!({}));
        let next = node(&world).serve(json!({ "pin": first.pin }));
        assert_eq!([first.version, next.version], ["v2", "v1"]);
        assert_ne!(next.pin, first.pin);
    }
}

#[test]
fn a_stopped_canary_loses_its_pins_even_if_it_starts_again() {
    let mut world = World::after(&["v1"]);
    world.push("v2");
    world.start_canary(GLOBAL, "v2", json!({}));
    let next = follow_up(&world);
    world.walk(GLOBAL, "v2", &[State::Deprecated]);
    assert!(world.ask_with(GLOBAL, "v2", State::Canary, json!({ "canaryPercent": 0 })).applied);
    assert_eq!(world.node().serve(next).version, "v1");
}

#[test]
fn a_pin_is_bound_to_its_key_scope_event_and_signer() {
    let world = World::after(&["v1"]);
    let next = follow_up(&world);
    let mut other_key = world.node();
    other_key.deployment.registry.key = parse("other");
    for (node, fields) in [
        (other_key, json!({})),
        (Node { scope: parse("acme"), ..world.node() }, json!({})),
        (Node { signer: Signer::new(&[8; 32]), ..world.node() }, json!({})),
        (world.node(), json!({ "event": { "id": "e2" } })),
        (world.node(), json!({ "pin": "v1" })),
    ] {
        assert_eq!(
            node.try_serve(merged(next.clone(), fields)).unwrap_err(),
            RuntimeError::ForeignPin
        );
    }
}

use std::time::Duration;

use domain::Timestamp;
use domain::release::{LiveAt, live_at};
use engine::registry::State::*;
use serde_json::json;

use crate::support::*;

fn live(world: &World, at: Timestamp) -> LiveAt {
    live_at(&parse(KEY), &world.history, &parse("acme"), at)
}

#[test]
fn history_records_applied_and_blocked_moves_alike() {
    let mut world = World::after(&["v1"]);
    world.push("v2");
    world.ask(GLOBAL, "v2", Active);
    world.promote(GLOBAL, "v2");
    world.roll_back(json!({ "emergency": true }));
    let lines: Vec<String> = world
        .history
        .iter()
        .map(|entry| format!("{} {} {}", entry.reference, entry.applied, entry.headline()))
        .collect();
    let expected = [
        "act-1 true v1 AVAILABLE → ACTIVE",
        "act-2 false v2 AVAILABLE → ACTIVE",
        "act-3 true v2 AVAILABLE → SHADOW",
        "act-4 true v2 SHADOW → CANARY 10%",
        "act-5 true v1 superseded",
        "act-5 true v2 CANARY → ACTIVE",
        "RBX-act-6 true Emergency stop: v2 ACTIVE → DEPRECATED",
        "RBX-act-6 true Emergency stop: v1 DEPRECATED → ACTIVE",
    ];
    assert_eq!(lines, expected);
    assert_starts(&world.history[1].blockers[0], "ILLEGAL_STATE_TRANSITION ");
    assert_eq!(world.history[5].evaluation.as_deref(), Some("run-of-v2"));
    assert_eq!(world.history[5].bundle_hash, Some(world.registered("v2").manifest().bundle_hash));
}

#[test]
fn history_says_what_was_live_at_a_time_and_who_decided_and_why() {
    let mut world = World::after(&["v1"]);
    world.push("v2");
    world.start_canary(GLOBAL, "v2", json!({ "canaryPercent": 5 }));
    let tried = world.now;
    world.ask_with(GLOBAL, "v2", Active, json!({ "rationale": " It held up " }));
    let promoted = world.now;
    world.roll_back(json!({ "reason": "Refunds misfiled" }));

    let active = |at| {
        let release = live(&world, at).active?;
        let decision = release.decision;
        Some(format!("{} by {}: {}", release.prompt_version, decision.actor, decision.reason))
    };
    assert_eq!(active(noon()), None);
    assert_eq!(active(promoted - Duration::from_micros(1)).unwrap(), "v1 by ada: ");
    assert_eq!(active(promoted).unwrap(), "v2 by ada: It held up");
    assert_eq!(active(world.now).unwrap(), "v1 by ada: Refunds misfiled");
    assert_eq!(live(&world, tried).canary.unwrap().decision.canary.unwrap().to_string(), "5%");
}

#[test]
fn nothing_was_live_while_the_key_was_archived() {
    let mut world = World::after(&["v1"]);
    world.set_archived(true);
    let archived = world.now;
    world.set_archived(false);
    let then = live(&world, archived);
    assert_eq!((then.archived, then.active), (true, None));
    assert_eq!(live(&world, world.now).active.unwrap().prompt_version, parse("v1"));
}

use domain::evaluation::Policy;
use engine::registry::{Plan, State};
use serde_json::{Value, json};

use crate::support::*;

fn guarded(settings: Value) -> World {
    let mut world = World::after(&["v1"]);
    world.push("v2");
    world.start_canary(GLOBAL, "v2", merged(json!({ "guard": true }), settings));
    world
}

fn resize(world: &mut World, fields: Value) -> Option<Plan> {
    world.ask_with(GLOBAL, "v2", State::Canary, fields).canary.unwrap().guard
}

#[test]
fn the_steps_start_at_the_given_share() {
    for (percent, steps) in
        [(json!(null), "5%, 25%, 50%"), (json!(10), "10%, 25%, 50%"), (json!(60), "60%")]
    {
        let mut world = guarded(json!({ "canaryPercent": percent }));
        assert_eq!(resize(&mut world, json!({})).unwrap().listed_steps(), steps);
    }
}

#[test]
fn a_later_step_carries_a_rollout_on_and_any_other_share_starts_a_new_one() {
    let mut world = guarded(json!({}));
    let first = resize(&mut world, json!({})).unwrap();
    assert_eq!(resize(&mut world, json!({ "canaryPercent": 25 })), Some(first.clone()));
    let back = resize(&mut world, json!({ "canaryPercent": 5 })).unwrap();
    assert_ne!(back.rollout_id, first.rollout_id);
    assert_eq!(resize(&mut world, json!({ "canaryPercent": 5, "guard": false })), None);
}

#[test]
fn one_requester_meets_both_versions_only_when_each_request_is_drawn() {
    for (assign, expected) in [("per-requester", 1), ("per-request", 2)] {
        let mut node = guarded(json!({ "canaryPercent": 50, "assign": assign })).node();
        let serve = |number: u32| {
            node.nonce = number.to_string();
            node.serve(json!({ "event": { "userId": "u1" } })).version
        };
        assert_eq!((0..40).map(serve).collect::<std::collections::HashSet<_>>().len(), expected);
    }
}

#[test]
fn a_guard_rule_that_cannot_hold_is_refused_by_name() {
    for (rule, name) in [
        ("steps: []", "guard.steps"),
        ("steps: [5, 100]", "below 100"),
        ("steps: [25, 5]", "larger than the one before"),
        ("min-samples: 0", "guard.min-samples"),
        ("min-time: soon", "a length of time"),
        ("min-time: 2days", "guard.deadline"),
        ("margin: 2", "guard.margin"),
        ("promote: always", "always"),
        ("step: [5]", "step"),
    ] {
        assert_says(Policy::from_yaml(&format!("guard: {{ {rule} }}")).unwrap_err(), name);
    }
}

use std::time::Duration;

use domain::access::AccountChange;
use domain::evaluation::Policy;
use domain::release::BlockerCode::*;
use domain::release::ReviewVerdict::*;
use domain::release::{AccountLinks, Act, ExecutionStatus as Status, GateState, Receipt, Refusal};
use engine::registry::State;
use engine::registry::State::*;
use serde_json::{Value, json};

use crate::support::*;

fn policy(yaml: &str) -> Policy {
    Policy::from_yaml(yaml).unwrap()
}

/// `v1` is live, and `v2` a canary that the gate would promote.
fn ready(yaml: &str) -> World {
    let mut world = World::after(&["v1"]);
    world.push("v2");
    world.start_canary(GLOBAL, "v2", json!({ "canaryPercent": 10 }));
    assert!(world.push_policy(policy(yaml)));
    world
}

/// `v1` is live, and `v2` a shadow that failed its evaluation.
fn blocked() -> World {
    let mut world = World::after(&["v1"]);
    world.push("v2");
    world.evaluate("v2", score(15));
    world.walk(GLOBAL, "v2", &[Shadow]);
    world
}

/// Asks for a move of `v2` with `waive` or `emergency`. A canary is asked for at 10%.
fn except(world: &mut World, to: State, how: &str) -> Receipt {
    let percent = (to == Canary).then_some(10);
    let fields = json!({ "canaryPercent": percent, how: true, "rationale": "A hotfix" });
    world.ask_with(GLOBAL, "v2", to, fields)
}

fn resize(world: &mut World, fields: Value) -> Receipt {
    world.ask_with(GLOBAL, "v2", Canary, fields)
}

#[track_caller]
fn agree(world: &mut World, resized: Value) {
    let asked = key(resize(world, resized));
    assert_eq!(world.decide(&asked, Approve, "bo").status, Status::Approved);
}

#[track_caller]
fn key(receipt: Receipt) -> String {
    receipt.execution_key.unwrap()
}

#[test]
fn a_promotion_waits_once_and_is_made_by_the_second_admins_approval() {
    let mut world = ready("second-approver: true");
    let dry = world.ask_with(GLOBAL, "v2", Active, json!({ "dryRun": true }));
    assert_eq!((dry.gate_state, dry.execution_key), (GateState::AwaitingApproval, None));
    let asked = world.ask(GLOBAL, "v2", Active);
    assert_eq!((asked.applied, codes(&asked)), (false, vec![SecondApproverRequired]));
    let asked = key(asked);
    assert_eq!(key(world.ask_with(GLOBAL, "v2", Active, json!({ "rationale": "Again" }))), asked);
    assert_eq!(world.prompt.proposals.len(), 1);

    assert_eq!(world.decide(&asked, Approve, "ada").refusals, [Refusal::ApproverIsActor]);
    assert_eq!(world.serving(GLOBAL), (Some("v1"), Some("v2")));
    assert_eq!(world.decide(&asked, Approve, "bo").status, Status::Approved);
    assert_eq!(world.serving(GLOBAL), (Some("v2"), None));
    let moved = world.history.last().unwrap();
    assert_eq!((moved.actor.as_str(), moved.approved_by.as_deref()), ("ada", Some("bo")));
    assert_eq!(world.decide(&asked, Approve, "cy").refusals, [Refusal::NotAwaitingApproval]);
    assert_eq!(world.prompt.board(None)[0].waivers, []);
}

#[test]
fn every_move_that_gives_a_version_traffic_takes_two_people() {
    let mut world = World::new();
    world.push_policy(policy("second-approver: true"));
    world.push("v1");
    assert_eq!(codes(&world.ask(GLOBAL, "v1", Active)), [SecondApproverRequired]);

    let mut world = ready("second-approver: true");
    for more in [json!({ "canaryPercent": 11 }), json!({ "guard": true })] {
        assert_eq!(codes(&resize(&mut world, more)), [SecondApproverRequired]);
    }
    for (tenants, applies) in [("a,b", true), ("a", true), ("a,b", false), ("", false)] {
        let narrowed = resize(&mut world, json!({ "canaryPercent": 5, "canaryTenants": tenants }));
        assert_eq!(narrowed.applied, applies, "{tenants}");
    }
    assert_eq!(world.roll_back(json!({})).status, Status::Executed);
    assert_eq!(codes(&resize(&mut world, json!({ "canaryPercent": 1 }))), [SecondApproverRequired]);
}

#[test]
fn a_request_keeps_the_reach_that_its_reviewer_reads() {
    let mut world = ready("second-approver: true");
    agree(&mut world, json!({ "canaryPercent": 50, "canaryTenants": "acme" }));
    let asked = key(resize(&mut world, json!({ "canaryPercent": 100 })));
    agree(&mut world, json!({ "canaryPercent": 50, "canaryTenants": "" }));
    let canary = world.decide(&asked, Approve, "bo").receipt.unwrap().canary.unwrap();
    assert_eq!(canary.to_string(), "100% of tenants acme");
}

#[test]
fn an_approval_asks_the_gate_again() {
    let mut world = ready("second-approver: true");
    let asked = key(world.ask(GLOBAL, "v2", Active));
    world.evaluate("v2", score(10));
    let refused = world.decide(&asked, Approve, "bo");
    assert_eq!(refused.refusals, [Refusal::GateBlocked]);
    assert!(codes(&refused.receipt.unwrap()).contains(&EmpiricalEvalMissing));

    world.evaluate("v2", score(20));
    assert_eq!(world.decide(&asked, Approve, "bo").status, Status::Approved);
}

#[test]
fn a_request_lapses_with_its_canary_and_does_not_come_back_with_the_next() {
    let mut world = ready("second-approver: true");
    let asked = key(world.ask(GLOBAL, "v2", Active));
    world.roll_back(json!({}));
    agree(&mut world, json!({ "canaryPercent": 10 }));
    assert_eq!(world.proposal(&asked).status, Status::Lapsed);
    assert_eq!(world.decide(&asked, Approve, "bo").refusals, [Refusal::NotAwaitingApproval]);
}

#[test]
fn its_author_withdraws_a_request_and_anyone_else_rejects_it() {
    for (by, status) in [("ada", Status::Withdrawn), ("bo", Status::Rejected)] {
        let mut world = blocked();
        let asked = key(except(&mut world, Canary, "waive"));
        assert_eq!(world.decide(&asked, Reject, by).status, status);
        assert_eq!(world.state(GLOBAL, "v2"), Shadow);
        assert_eq!(world.prompt.board(None)[0].waivers, []);
    }
}

#[test]
fn a_waiver_covers_its_own_canary_up_to_half_and_marks_its_hash_for_good() {
    let mut world = blocked();
    let asked = key(except(&mut world, Canary, "waive"));
    assert_eq!(world.state(GLOBAL, "v2"), Shadow);
    let receipt = world.decide(&asked, Approve, "bo").receipt.unwrap();
    assert_eq!(
        (receipt.gate_state, receipt.waived),
        (GateState::Waived, vec![EmpiricalEvalMissing])
    );

    assert_eq!(resize(&mut world, json!({ "canaryPercent": 50 })).waived, [EmpiricalEvalMissing]);
    assert!(
        codes(&resize(&mut world, json!({ "canaryPercent": 51 }))).contains(&EmpiricalEvalMissing)
    );
    assert!(codes(&world.ask(GLOBAL, "v2", Active)).contains(&EmpiricalEvalMissing));
    world.walk("acme", "v2", &[Shadow]);
    assert_eq!(codes(&world.ask("acme", "v2", Canary)), [EmpiricalEvalMissing]);
    world.roll_back(json!({}));
    assert_eq!(codes(&world.ask(GLOBAL, "v2", Canary)), [EmpiricalEvalMissing]);

    world.evaluate("v2", score(20));
    world.walk(GLOBAL, "v2", &[Canary, Active]);
    for row in world.prompt.board(None) {
        assert_eq!(row.waivers.len(), usize::from(row.bundle_version.as_str() == "v2"));
    }
}

#[test]
fn a_waiver_does_not_stretch_to_worse_figures() {
    let mut world = blocked();
    let asked = key(except(&mut world, Canary, "waive"));
    world.evaluate("v2", score(2));
    assert_eq!(world.decide(&asked, Approve, "bo").refusals, [Refusal::GateBlocked]);
}

#[test]
fn no_waiver_skips_a_step_or_serves_what_cannot_run() {
    for how in ["waive", "emergency"] {
        let mut world = blocked();
        assert_eq!(codes(&except(&mut world, Active, how)), [IllegalStateTransition]);
        world.lose_content("v2");
        assert!(codes(&except(&mut world, Canary, how)).contains(&BundleNotRunnable));
        assert_eq!((world.state(GLOBAL, "v2"), world.prompt.proposals.len()), (Shadow, 0));
    }
}

#[test]
fn an_emergency_waiver_acts_first_and_a_rejection_ends_its_cover_but_moves_nothing() {
    let mut world = blocked();
    let made = except(&mut world, Canary, "emergency");
    assert!(made.applied);
    let made = key(made);
    assert!(resize(&mut world, json!({ "canaryPercent": 20 })).applied);
    for verdict in [Approve, Reject] {
        assert_eq!(world.decide(&made, verdict, "ada").refusals, [Refusal::ApproverIsActor]);
    }
    assert_eq!(world.decide(&made, Reject, "bo").status, Status::Rejected);
    assert_eq!(world.serving(GLOBAL), (Some("v1"), Some("v2")));
    assert!(!resize(&mut world, json!({ "canaryPercent": 30 })).applied);
    assert_eq!(world.prompt.board(None)[0].waivers[0].status, Status::Rejected);
}

#[test]
fn an_emergency_skips_the_second_approver_only_on_record_and_only_if_the_policy_allows() {
    let needless = except(&mut ready(""), Active, "emergency");
    assert_eq!((needless.applied, needless.execution_key), (true, None));
    let allowed = except(
        &mut ready("{ second-approver: true, emergency-waivers: true }"),
        Active,
        "emergency",
    );
    assert_eq!((allowed.applied, allowed.waived), (true, vec![SecondApproverRequired]));
    let mut strict = ready("second-approver: true");
    assert_eq!(codes(&except(&mut strict, Active, "emergency")), [EmergencyWaiverForbidden]);
}

#[test]
fn a_protected_policy_changes_only_with_a_second_admin_and_only_the_latest_request_stands() {
    let mut world = ready("second-approver: true");
    for yaml in ["{ second-approver: true, min-cases: 1 }", "", ""] {
        assert!(!world.push_policy(policy(yaml)));
    }
    let [first, second] = [0, 1].map(|index| world.prompt.proposals[index].execution_key.clone());
    assert_eq!((world.prompt.proposals.len(), world.proposal(&first).status), (2, Status::Lapsed));
    assert_eq!(world.decide(&second, Approve, "ada").refusals, [Refusal::ApproverIsActor]);
    world.decide(&second, Approve, "bo");
    assert!(world.ask(GLOBAL, "v2", Active).applied);

    assert!(world.push_policy(policy("emergency-waivers: false")));
    assert!(!world.push_policy(policy("")));
}

#[test]
fn nobody_may_stand_behind_both_accounts() {
    let mut world = ready("second-approver: true");
    let asked = key(world.ask(GLOBAL, "v2", Active));
    let act = Act { actor: "bo".into(), ..world.act() };
    let made_by = |actor: &str, hours: u64| {
        vec![AccountChange { actor: actor.into(), at: world.now - Duration::from_hours(hours) }]
    };
    for (of_author, of_reviewer, independent) in [
        (vec![], made_by("ada", 1), false),
        (made_by("bo", 1), vec![], false),
        (made_by("cy", 1), made_by("cy", 2), false),
        (made_by("cy", 1), made_by("di", 1), true),
        (made_by("bo", 25), made_by("ada", 25), true),
    ] {
        let ties = AccountLinks { of_author, of_reviewer };
        let verdict = (Approve, &parse(""));
        let outcome = world.prompt.decide(world.proposal(&asked), verdict, &ties, &act).unwrap();
        assert_eq!(outcome.answer.refusals.is_empty(), independent, "{ties:?}");
    }
}

#[test]
fn a_guard_asks_in_the_name_of_whoever_started_it_and_takes_no_for_an_answer() {
    let mut world = ready("{ second-approver: true, guard: { steps: [10, 80] } }");
    agree(&mut world, json!({ "guard": true }));
    let step = |world: &mut World| {
        let act = Act { actor: domain::release::ACTOR.into(), ..world.act() };
        let request = json!({
            "promptKey": KEY, "promptVersion": "v2", "targetReleaseStatus": Canary, "canaryPercent": 80,
        });
        let outcome = world.prompt.transition(&typed(request), &act).unwrap();
        world.prompt.proposals.extend(outcome.proposals);
        assert!(!outcome.answer.applied);
        outcome.answer.execution_key
    };
    let asked = step(&mut world).unwrap();
    assert_eq!(world.decide(&asked, Approve, "ada").refusals, [Refusal::ApproverIsActor]);
    world.decide(&asked, Reject, "bo");
    assert_eq!(step(&mut world), None);

    assert!(resize(&mut world, json!({ "canaryPercent": 5 })).applied);
    let of_the_new_rollout = step(&mut world).unwrap();
    agree(&mut world, json!({ "canaryPercent": 5, "guard": false }));
    assert_eq!(world.proposal(&of_the_new_rollout).status, Status::Lapsed);
}

#[test]
fn a_guard_grows_a_canary_up_to_half_only_in_a_rollout_that_two_people_agreed_on() {
    let step = |world: &mut World| {
        let act = Act { actor: domain::release::ACTOR.into(), ..world.act() };
        let request = json!({
            "promptKey": KEY, "promptVersion": "v2", "targetReleaseStatus": Canary, "canaryPercent": 25,
        });
        world.prompt.transition(&typed(request), &act).unwrap().answer.applied
    };
    let mut agreed = ready("second-approver: true");
    agree(&mut agreed, json!({ "guard": true }));
    assert!(step(&mut agreed));

    let mut older = ready("");
    assert!(resize(&mut older, json!({ "guard": true })).applied);
    older.push_policy(policy("second-approver: true"));
    assert!(!step(&mut older));
}

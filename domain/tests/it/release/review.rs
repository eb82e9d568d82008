use std::time::Duration;

use domain::access::AccountChange;
use domain::release::ReviewVerdict::*;
use domain::release::{Act, Execution, ExecutionStatus, Refusal, ReviewVerdict, review};
use serde_json::json;

use crate::support::*;

const DAY: Duration = Duration::from_secs(24 * 60 * 60);

/// Made by ada.
fn rollback(emergency: bool) -> Execution {
    World::after(&["v1", "v2"]).roll_back(json!({ "emergency": emergency }))
}

fn reviewed(
    stop: &Execution,
    verdict: ReviewVerdict,
    actor: &str,
    changes: &[AccountChange],
) -> Result<Execution, Refusal> {
    let act = Act { actor: actor.into(), at: noon() + DAY * 3, id: "review".into() };
    let (result, entry) = review(stop, verdict, &parse("Checked"), changes, &act);
    assert_eq!((entry.applied, &entry.reference), (result.is_ok(), &stop.execution_key));
    // A replay of the history would take a state here for a move.
    assert_eq!(entry.target_release_status, None);
    result
}

#[test]
fn a_second_admin_approves_or_rejects() {
    let (by, at) = (Some("bo".to_owned()), Some(noon() + DAY * 3));
    let approved = reviewed(&rollback(true), Approve, "bo", &[]).unwrap();
    assert_eq!(approved.status, ExecutionStatus::Approved);
    assert_eq!(
        (&approved.approved_by, approved.approved_at, approved.rejected_by),
        (&by, at, None)
    );

    let rejected = reviewed(&rollback(true), Reject, "bo", &[]).unwrap();
    assert_eq!(rejected.status, ExecutionStatus::Rejected);
    assert_eq!(
        (&rejected.rejected_by, rejected.rejected_at, rejected.approved_by),
        (&by, at, None)
    );
    assert_eq!(rejected.review_reason, Some(parse("Checked")));
}

#[test]
fn nobody_reviews_their_own_stop() {
    for verdict in [Approve, Reject] {
        assert_eq!(reviewed(&rollback(true), verdict, "ada", &[]), Err(Refusal::ApproverIsActor));
    }
}

#[test]
fn only_an_emergency_is_reviewed_and_only_once() {
    let rejected = reviewed(&rollback(true), Reject, "bo", &[]).unwrap();
    for done in [rollback(false), rejected] {
        assert_eq!(reviewed(&done, Approve, "ada", &[]), Err(Refusal::NotAwaitingApproval));
    }
}

#[test]
fn an_account_that_the_author_touched_since_the_day_before_is_no_second_person() {
    let stop = rollback(true);
    let dependent = Some(Refusal::ApproverNotIndependent);
    for (actor, at, expected) in [
        ("ada", stop.executed_at + DAY * 2, dependent),
        ("ada", stop.executed_at - DAY, dependent),
        ("ada", stop.executed_at - DAY - Duration::from_secs(1), None),
        ("cy", stop.executed_at, None),
    ] {
        let change = AccountChange { actor: actor.into(), at };
        assert_eq!(reviewed(&stop, Approve, "bo", &[change]).err(), expected, "{actor} at {at}");
    }
}

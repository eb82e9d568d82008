mod approvals;
mod gate;
mod history;
mod invariants;
mod review;
mod rollback;
mod scopes;
mod transitions;

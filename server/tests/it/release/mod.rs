mod approvals;
mod concurrency;
mod history;
mod idempotency;
mod review;
mod rollback;
mod stale;
mod transition;

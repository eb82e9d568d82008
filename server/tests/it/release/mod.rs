mod approvals;
mod concurrency;
mod history;
mod review;
mod rollback;
mod transition;

-- Guarded canaries, with all that has been counted of them. Written under the key's lock.
CREATE TABLE rollouts (
    id INTEGER PRIMARY KEY,
    rollout_id TEXT NOT NULL UNIQUE,
    prompt_key TEXT NOT NULL,
    scope TEXT NOT NULL,
    version TEXT NOT NULL,
    running BOOLEAN NOT NULL,
    body TEXT NOT NULL
);
CREATE INDEX rollouts_by_key ON rollouts (prompt_key, running);

-- What a running rollout has counted and must not count again, such as a requester.
CREATE TABLE rollout_marks (
    rollout_id TEXT NOT NULL,
    mark TEXT NOT NULL,
    PRIMARY KEY (rollout_id, mark)
);

-- The failures that applications have reported, for as long as they could be reported again.
CREATE TABLE reported_failures (
    request TEXT PRIMARY KEY,
    prompt_key TEXT NOT NULL,
    version TEXT NOT NULL,
    issued_at BIGINT NOT NULL
);
CREATE INDEX reported_failures_by_age ON reported_failures (prompt_key, issued_at);

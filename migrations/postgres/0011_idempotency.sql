-- The answers of commands that came with an Idempotency-Key, for a day.
CREATE TABLE attempts (
    -- The user, and the key's hash.
    name TEXT PRIMARY KEY,
    request_hash TEXT NOT NULL,
    answer TEXT NOT NULL,
    made_at BIGINT NOT NULL
);
CREATE INDEX attempts_by_time ON attempts (made_at);

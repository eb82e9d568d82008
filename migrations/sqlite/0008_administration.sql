ALTER TABLE users ADD COLUMN status TEXT NOT NULL DEFAULT 'ACTIVE'
    CHECK (status IN ('ACTIVE', 'DISABLED', 'REMOVED'));
-- A login holds only while this is what it was when the password was checked.
ALTER TABLE users ADD COLUMN generation BIGINT NOT NULL DEFAULT 0;
ALTER TABLE users ADD COLUMN last_login_at BIGINT;

ALTER TABLE tokens ADD COLUMN last_used_at BIGINT;

CREATE TABLE account_events (
    id INTEGER PRIMARY KEY,
    user_name TEXT NOT NULL REFERENCES users (name),
    kind TEXT NOT NULL,
    -- NULL on the command line and at set-up.
    actor TEXT,
    changed_at BIGINT NOT NULL
);
CREATE INDEX account_events_by_user ON account_events (user_name);

INSERT INTO account_events (user_name, kind, actor, changed_at)
    SELECT name, 'CREATED', created_by, created_at FROM users;
DROP TABLE account_changes;

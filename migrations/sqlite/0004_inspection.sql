CREATE TABLE leases (
    name TEXT PRIMARY KEY,
    holder TEXT NOT NULL,
    expires_at BIGINT NOT NULL
);

-- The inspector version that last took the package, to inspect it or to pass it over.
ALTER TABLE packages ADD COLUMN inspected_by BIGINT NOT NULL DEFAULT 0;
-- Set when its verifier failed, which sends it to the back of the queue.
ALTER TABLE packages ADD COLUMN inspect_after BIGINT NOT NULL DEFAULT 0;
ALTER TABLE packages ADD COLUMN verdict TEXT NOT NULL DEFAULT 'NOT_INSPECTED';
-- One letter for each check, so that the dashboard reads the index alone.
ALTER TABLE packages ADD COLUMN outcomes TEXT NOT NULL DEFAULT '';
CREATE INDEX packages_to_inspect ON packages (inspected_by, inspect_after, leaf_index);
CREATE INDEX packages_by_verdict ON packages (captured_at, prompt_key, version, verdict, outcomes);

-- A package's last two results.
CREATE TABLE inspections (
    leaf_index BIGINT PRIMARY KEY REFERENCES packages ON DELETE CASCADE,
    body TEXT NOT NULL
);

-- Where the latest result found something.
CREATE TABLE findings (
    leaf_index BIGINT NOT NULL REFERENCES packages ON DELETE CASCADE,
    captured_at BIGINT NOT NULL,
    prompt_key TEXT NOT NULL,
    check_code TEXT NOT NULL,
    outcome TEXT NOT NULL,
    block TEXT,
    entry TEXT,
    resource TEXT
);
CREATE INDEX findings_by_package ON findings (leaf_index);
CREATE INDEX findings_by_time ON findings (outcome, captured_at);

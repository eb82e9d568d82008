CREATE TABLE leases (
    name TEXT PRIMARY KEY,
    holder TEXT NOT NULL,
    expires_at BIGINT NOT NULL
);

-- The inspector version that last took the package, to inspect it or to pass it over.
ALTER TABLE packages ADD COLUMN inspected_by BIGINT NOT NULL DEFAULT 0;
ALTER TABLE packages ADD COLUMN verdict TEXT NOT NULL DEFAULT 'NOT_INSPECTED';
-- One letter for each check.
ALTER TABLE packages ADD COLUMN outcomes TEXT NOT NULL DEFAULT '';
-- How its answer stood to its minimum action, if it had one.
ALTER TABLE packages ADD COLUMN ruling TEXT NOT NULL DEFAULT '';
CREATE INDEX packages_to_inspect ON packages (inspected_by, leaf_index);
CREATE INDEX packages_by_verdict ON packages (verdict, captured_at, prompt_key, version);

-- A package's last two results.
CREATE TABLE inspections (
    leaf_index INTEGER PRIMARY KEY REFERENCES packages ON DELETE CASCADE,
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

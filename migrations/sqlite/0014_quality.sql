-- A number about one answer. `requester` is the keyed hash that the request's id carries, so an
-- erasure or a hold finds the row even if the request was never sealed.
CREATE TABLE scores (
    request_key TEXT NOT NULL,
    version TEXT NOT NULL,
    source TEXT NOT NULL,
    name TEXT NOT NULL,
    prompt_key TEXT NOT NULL,
    scope TEXT NOT NULL,
    requester TEXT NOT NULL,
    captured_at BIGINT NOT NULL,
    -- The hash of the monitor's definition. Empty for the other sources.
    definition TEXT NOT NULL,
    value DOUBLE PRECISION NOT NULL,
    -- The answer's package, which need not be stored.
    package_id TEXT NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (request_key, version, source, name)
);
-- It holds all that a chart reads.
CREATE INDEX scores_by_key ON scores (prompt_key, captured_at, scope, version, source, name, definition, value);
CREATE INDEX scores_by_time ON scores (captured_at);
CREATE INDEX scores_by_requester ON scores (requester);

-- How many rows `scores` has of each kind.
CREATE TABLE score_counts (
    prompt_key TEXT NOT NULL,
    version TEXT NOT NULL,
    source TEXT NOT NULL,
    name TEXT NOT NULL,
    scope TEXT NOT NULL,
    total BIGINT NOT NULL,
    PRIMARY KEY (prompt_key, version, source, name, scope)
);

-- Two versions' answers to one request. The text is in their packages.
CREATE TABLE pairs (
    pair_id TEXT PRIMARY KEY,
    prompt_key TEXT NOT NULL,
    scope TEXT NOT NULL,
    request_key TEXT NOT NULL,
    requester TEXT NOT NULL,
    captured_at BIGINT NOT NULL,
    candidate TEXT NOT NULL,
    base TEXT NOT NULL,
    candidate_package TEXT NOT NULL,
    base_package TEXT NOT NULL,
    -- The hash of the set of monitors that scored it. Empty if one of them could not.
    monitors TEXT NOT NULL,
    -- The largest difference between a monitor's two scores.
    gap DOUBLE PRECISION NOT NULL,
    differs BOOLEAN NOT NULL,
    review TEXT,
    body TEXT NOT NULL
);
CREATE INDEX pairs_by_request ON pairs (request_key);
CREATE INDEX pairs_to_review ON pairs (prompt_key, gap, differs, captured_at) WHERE review IS NULL;
CREATE INDEX pairs_reviewed ON pairs (prompt_key) WHERE review IS NOT NULL;
CREATE INDEX pairs_by_time ON pairs (captured_at);
CREATE INDEX pairs_by_requester ON pairs (requester);

-- The counts of one monitor on one candidate and one base. They outlive the pairs.
CREATE TABLE pair_tests (
    test_id TEXT PRIMARY KEY,
    prompt_key TEXT NOT NULL,
    body TEXT NOT NULL
);
CREATE INDEX pair_tests_by_key ON pair_tests (prompt_key);

-- The inputs that the tests have counted, each as a keyed hash of the test and the input.
CREATE TABLE pair_inputs (
    mark TEXT PRIMARY KEY
);

-- The model calls that a key's monitors cause. A call is claimed against the cap before it is made.
CREATE TABLE monitor_calls (
    prompt_key TEXT NOT NULL,
    utc_day TEXT NOT NULL,
    claimed BIGINT NOT NULL DEFAULT 0,
    -- Of those, the ones for answers that are in no pair.
    claimed_alone BIGINT NOT NULL DEFAULT 0,
    calls BIGINT NOT NULL DEFAULT 0,
    priced_calls BIGINT NOT NULL DEFAULT 0,
    dollars DOUBLE PRECISION NOT NULL DEFAULT 0,
    PRIMARY KEY (prompt_key, utc_day)
);

-- A serving version's past, by score. An empty name stands for its failures.
CREATE TABLE baselines (
    prompt_key TEXT NOT NULL,
    scope TEXT NOT NULL,
    version TEXT NOT NULL,
    name TEXT NOT NULL,
    definition TEXT NOT NULL,
    fallen BOOLEAN NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (prompt_key, scope, version, name, definition)
);

ALTER TABLE holds ADD COLUMN requester TEXT;
ALTER TABLE erasures ADD COLUMN requester TEXT;
ALTER TABLE open_erasures ADD COLUMN requester TEXT;

-- The Merkle log. Its signed head is the `log-head` row of `meta`.
CREATE TABLE log (
    leaf_index INTEGER PRIMARY KEY,
    kind TEXT NOT NULL,
    package_id TEXT,
    leaf TEXT NOT NULL,
    -- The hashes of the subtrees that this leaf completed, its own first.
    nodes TEXT NOT NULL
);
CREATE INDEX log_by_package ON log (package_id) WHERE package_id IS NOT NULL;
CREATE INDEX log_of_acts ON log (leaf_index) WHERE kind NOT IN ('package', 'history');

-- A bundle's fixed text, stored once. Its packages are compressed against it.
CREATE TABLE dictionaries (
    hash TEXT PRIMARY KEY,
    body BLOB NOT NULL
);

CREATE TABLE packages (
    leaf_index INTEGER PRIMARY KEY,
    package_id TEXT NOT NULL UNIQUE,
    request_key TEXT NOT NULL,
    prompt_key TEXT NOT NULL,
    scope TEXT NOT NULL,
    version TEXT NOT NULL,
    stage TEXT NOT NULL,
    captured_at BIGINT NOT NULL,
    correlation_key TEXT,
    user_key TEXT,
    tenant_key TEXT,
    decision TEXT,
    latency_ms BIGINT,
    input_tokens BIGINT,
    output_tokens BIGINT,
    -- The last inspection found nothing, so the shorter retention period applies.
    clean BOOLEAN NOT NULL DEFAULT FALSE,
    salt TEXT NOT NULL,
    dictionary TEXT NOT NULL,
    payload BLOB NOT NULL
);
CREATE INDEX packages_by_request ON packages (request_key);
CREATE INDEX packages_by_time ON packages (captured_at);
CREATE INDEX packages_by_version ON packages (prompt_key, version, stage, captured_at);
CREATE INDEX packages_by_key ON packages (prompt_key, leaf_index);
CREATE INDEX packages_of_shadows ON packages (leaf_index) WHERE stage = 'SHADOW';
CREATE INDEX packages_by_correlation ON packages (correlation_key) WHERE correlation_key IS NOT NULL;
CREATE INDEX packages_by_user ON packages (user_key, leaf_index) WHERE user_key IS NOT NULL;
CREATE INDEX packages_by_tenant ON packages (tenant_key, leaf_index) WHERE tenant_key IS NOT NULL;

-- A hold keeps every package that matches all of its columns that are set.
CREATE TABLE holds (
    hold_id TEXT PRIMARY KEY,
    package_id TEXT,
    prompt_key TEXT,
    user_key TEXT,
    tenant_key TEXT,
    body TEXT NOT NULL
);

-- What happened to a release's shadow samples, and how many of its packages were lost.
CREATE TABLE counters (
    prompt_key TEXT NOT NULL,
    scope TEXT NOT NULL,
    version TEXT NOT NULL,
    name TEXT NOT NULL,
    total BIGINT NOT NULL,
    PRIMARY KEY (prompt_key, scope, version, name)
);

CREATE TABLE shadow_calls (
    prompt_key TEXT NOT NULL,
    scope TEXT NOT NULL,
    version TEXT NOT NULL,
    utc_day TEXT NOT NULL,
    calls BIGINT NOT NULL,
    PRIMARY KEY (prompt_key, scope, version, utc_day)
);

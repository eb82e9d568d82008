-- Times are microseconds since 1970. A `body` is JSON, kept as text so that key order survives.

CREATE TABLE meta (
    name TEXT PRIMARY KEY,
    value TEXT NOT NULL
);

-- One row. Raised by every change that the request path must see.
CREATE TABLE revision (
    number BIGINT NOT NULL
);
INSERT INTO revision (number) VALUES (1);

CREATE TABLE prompts (
    prompt_key TEXT PRIMARY KEY,
    archived BOOLEAN NOT NULL,
    baseline_hash TEXT,
    lineages TEXT NOT NULL,
    revision BIGINT NOT NULL
);
CREATE INDEX prompts_by_revision ON prompts (revision);

CREATE TABLE bundles (
    prompt_key TEXT NOT NULL,
    version TEXT NOT NULL,
    -- 1 for a key's first version, and so on.
    number BIGINT NOT NULL,
    bundle_hash TEXT NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (prompt_key, version),
    UNIQUE (prompt_key, number)
);

CREATE TABLE releases (
    prompt_key TEXT NOT NULL,
    scope TEXT NOT NULL,
    version TEXT NOT NULL,
    state TEXT NOT NULL
        CHECK (state IN ('AVAILABLE', 'SHADOW', 'CANARY', 'ACTIVE', 'DEPRECATED', 'RETIRED')),
    canary TEXT,
    shadow TEXT NOT NULL,
    stops BIGINT NOT NULL,
    decision TEXT,
    updated_at BIGINT NOT NULL,
    PRIMARY KEY (prompt_key, scope, version),
    FOREIGN KEY (prompt_key, version) REFERENCES bundles (prompt_key, version)
);
-- The gate already ensures this. The index makes a bug in it fail loudly.
CREATE UNIQUE INDEX releases_one_per_stage ON releases (prompt_key, scope, state)
    WHERE state IN ('SHADOW', 'CANARY', 'ACTIVE');

CREATE TABLE history (
    id INTEGER PRIMARY KEY,
    prompt_key TEXT NOT NULL,
    scope TEXT,
    version TEXT,
    leaf_index BIGINT NOT NULL UNIQUE,
    salt TEXT NOT NULL,
    body TEXT NOT NULL
);
CREATE INDEX history_by_key ON history (prompt_key, id);

CREATE TABLE rollbacks (
    id INTEGER PRIMARY KEY,
    execution_key TEXT NOT NULL UNIQUE,
    prompt_key TEXT NOT NULL,
    scope TEXT NOT NULL,
    status TEXT NOT NULL,
    body TEXT NOT NULL
);
CREATE INDEX rollbacks_by_key ON rollbacks (prompt_key, scope, id);
CREATE INDEX rollbacks_by_status ON rollbacks (status, id);

CREATE TABLE policies (
    prompt_key TEXT PRIMARY KEY,
    body TEXT NOT NULL
);

CREATE TABLE suites (
    prompt_key TEXT PRIMARY KEY,
    suite_hash TEXT NOT NULL,
    body TEXT NOT NULL
);

CREATE TABLE evaluations (
    id INTEGER PRIMARY KEY,
    evaluation_id TEXT NOT NULL UNIQUE,
    prompt_key TEXT NOT NULL,
    status TEXT NOT NULL,
    -- While the run is going, the last sign of life from the node that runs it.
    updated_at BIGINT NOT NULL,
    body TEXT NOT NULL
);
CREATE INDEX evaluations_by_key ON evaluations (prompt_key, id);

CREATE TABLE evaluation_cases (
    evaluation_id TEXT NOT NULL REFERENCES evaluations (evaluation_id),
    number BIGINT NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (evaluation_id, number)
);

CREATE TABLE users (
    name TEXT PRIMARY KEY,
    role TEXT NOT NULL CHECK (role IN ('ADMIN', 'AUDITOR')),
    password_hash TEXT NOT NULL,
    created_by TEXT,
    created_at BIGINT NOT NULL
);

CREATE TABLE account_changes (
    user_name TEXT NOT NULL REFERENCES users (name),
    actor TEXT NOT NULL,
    changed_at BIGINT NOT NULL
);
CREATE INDEX account_changes_by_user ON account_changes (user_name);

CREATE TABLE tokens (
    id TEXT PRIMARY KEY,
    secret_hash TEXT NOT NULL UNIQUE,
    user_name TEXT NOT NULL REFERENCES users (name),
    body TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    revoked_at BIGINT
);

CREATE TABLE sessions (
    id_hash TEXT PRIMARY KEY,
    body TEXT NOT NULL,
    expires_at BIGINT NOT NULL
);

CREATE TABLE login_attempts (
    subject TEXT PRIMARY KEY,
    attempts BIGINT NOT NULL,
    expires_at BIGINT NOT NULL
);
CREATE INDEX login_attempts_by_expiry ON login_attempts (expires_at);

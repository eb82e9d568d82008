-- The latest `ship` of each release.
CREATE TABLE shipments (
    prompt_key TEXT NOT NULL,
    scope TEXT NOT NULL,
    version TEXT NOT NULL,
    running BOOLEAN NOT NULL,
    started_at BIGINT NOT NULL,
    -- Grows with each save, so that a node cannot write over a later step.
    turn BIGINT NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (prompt_key, scope, version)
);
CREATE INDEX shipments_running ON shipments (started_at) WHERE running;
CREATE INDEX shipments_by_start ON shipments (started_at);

-- Applications' requests, by the minute and by the hour.
CREATE TABLE traffic (
    seconds BIGINT NOT NULL,
    prompt_key TEXT NOT NULL,
    starts_at BIGINT NOT NULL,
    scope TEXT NOT NULL,
    version TEXT NOT NULL,
    requests BIGINT NOT NULL,
    calls BIGINT NOT NULL,
    failed BIGINT NOT NULL,
    -- The failed calls since the last that was answered.
    streak BIGINT NOT NULL,
    latency_ms BIGINT NOT NULL,
    priced BIGINT NOT NULL,
    cost_usd DOUBLE PRECISION NOT NULL,
    PRIMARY KEY (seconds, prompt_key, starts_at, scope, version)
);
CREATE INDEX traffic_by_time ON traffic (seconds, starts_at);

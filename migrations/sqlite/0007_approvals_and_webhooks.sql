-- Promotions, waivers and policy changes that need a second admin.
CREATE TABLE proposals (
    id INTEGER PRIMARY KEY,
    execution_key TEXT NOT NULL UNIQUE,
    prompt_key TEXT NOT NULL,
    status TEXT NOT NULL,
    body TEXT NOT NULL
);
CREATE INDEX proposals_by_key ON proposals (prompt_key, id);
CREATE INDEX proposals_by_status ON proposals (status, id);

-- The webhooks' outbox and their log.
CREATE TABLE deliveries (
    id INTEGER PRIMARY KEY,
    delivery_id TEXT NOT NULL UNIQUE,
    endpoint TEXT NOT NULL,
    status TEXT NOT NULL,
    -- Null once it is delivered or given up.
    due_at BIGINT,
    body TEXT NOT NULL
);
CREATE INDEX deliveries_by_due_time ON deliveries (due_at, id);
CREATE INDEX deliveries_by_endpoint ON deliveries (endpoint, id);

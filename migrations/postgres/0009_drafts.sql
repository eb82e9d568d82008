-- What is being written in the console. Freezing one makes a bundle and removes the row.
CREATE TABLE drafts (
    draft_id TEXT PRIMARY KEY,
    prompt_key TEXT NOT NULL,
    updated_at BIGINT NOT NULL,
    body TEXT NOT NULL
);
CREATE INDEX drafts_by_key ON drafts (prompt_key, updated_at);

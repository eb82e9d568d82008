-- Running totals, to which every node adds. Traffic adds no rows: a version has one per purpose.
CREATE TABLE usage_totals (
    prompt_key TEXT NOT NULL,
    version TEXT NOT NULL,
    purpose TEXT NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (prompt_key, version, purpose)
);

ALTER TABLE evaluations ADD COLUMN version TEXT NOT NULL DEFAULT '';
CREATE INDEX evaluations_running ON evaluations (id) WHERE status = 'RUNNING';

-- The cases and probes of a run that is going, so that any node can carry on with it.
CREATE TABLE evaluation_plans (
    evaluation_id TEXT PRIMARY KEY REFERENCES evaluations (evaluation_id),
    body TEXT NOT NULL
);

-- What a run's cases are filtered by.
ALTER TABLE evaluation_cases ADD COLUMN missed BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE evaluation_cases ADD COLUMN flipped BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE evaluation_cases ADD COLUMN probe BOOLEAN NOT NULL DEFAULT FALSE;

CREATE TABLE replays (
    replay_id TEXT PRIMARY KEY,
    prompt_key TEXT NOT NULL,
    status TEXT NOT NULL,
    body TEXT NOT NULL
);
CREATE INDEX replays_running ON replays (prompt_key) WHERE status = 'RUNNING';

-- What the console changed in a suite. A push must have pulled an edit before it may undo it.
CREATE TABLE suite_edits (
    prompt_key TEXT NOT NULL,
    number BIGINT NOT NULL,
    edit_id TEXT NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (prompt_key, number)
);

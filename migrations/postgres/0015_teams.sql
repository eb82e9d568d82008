-- The running nodes, each with the fingerprint of the last generation in its key file.
CREATE TABLE nodes (
    node_id TEXT PRIMARY KEY,
    newest_key TEXT NOT NULL,
    expires_at BIGINT NOT NULL
);

-- In a database that has been in use, the server now encrypts what is stored.
INSERT INTO meta (name, value) SELECT 'encrypted-up-to', '-1' FROM meta WHERE name = 'key-fingerprint';

CREATE INDEX log_of_changes ON log (leaf_index) WHERE kind IN ('account', 'key');

-- An older node that was left running must not go on sealing in the clear.
ALTER TABLE packages ADD CONSTRAINT encrypted CHECK (get_byte(payload, 0) <> 40) NOT VALID;

ALTER TABLE users DROP CONSTRAINT users_role_check;
ALTER TABLE users ADD CHECK (role IN ('ADMIN', 'AUDITOR', 'EDITOR', 'RELEASER'));

-- A person with a password, one whom the identity provider vouches for, or a service.
ALTER TABLE users ADD COLUMN kind TEXT NOT NULL DEFAULT 'PASSWORD';
-- The hash of the identity provider's address and its id for the person.
ALTER TABLE users ADD COLUMN subject TEXT;
CREATE UNIQUE INDEX users_by_subject ON users (subject);
ALTER TABLE users ADD COLUMN grants TEXT NOT NULL DEFAULT '[]';

ALTER TABLE account_events ADD COLUMN detail TEXT NOT NULL DEFAULT '';
-- The command line has no key, so its changes wait for a server to put them in the log.
ALTER TABLE account_events ADD COLUMN signed BOOLEAN NOT NULL DEFAULT FALSE;
CREATE INDEX account_events_unsigned ON account_events (id) WHERE NOT signed;
INSERT INTO account_events (user_name, kind, detail, changed_at)
    SELECT user_name, 'TOKEN_CREATED', id, created_at FROM tokens ORDER BY created_at;
INSERT INTO account_events (user_name, kind, detail, changed_at)
    SELECT user_name, 'TOKEN_REVOKED', id, revoked_at FROM tokens WHERE revoked_at IS NOT NULL ORDER BY revoked_at;

-- What a run of a working tree is made of. Nothing but that run reads it, or the run.
CREATE TABLE working_trees (
    evaluation_id TEXT PRIMARY KEY REFERENCES evaluations (evaluation_id),
    body TEXT NOT NULL
);

CREATE TABLE snippet_uses (
    path TEXT NOT NULL,
    prompt_key TEXT NOT NULL,
    version TEXT NOT NULL,
    hash TEXT NOT NULL,
    -- From 0, in the order of registration.
    number BIGINT NOT NULL,
    PRIMARY KEY (path, prompt_key, version)
);

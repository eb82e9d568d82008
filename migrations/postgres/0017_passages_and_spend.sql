-- Text that packages share, such as a conversation's earlier turns. It goes with the last that uses it.
CREATE TABLE passages (
    id BIGINT PRIMARY KEY,
    hash TEXT NOT NULL UNIQUE,
    uses BIGINT NOT NULL
);
-- Apart, so that counting a use does not write the text again.
CREATE TABLE passage_texts (
    id BIGINT PRIMARY KEY,
    body BYTEA NOT NULL
);
CREATE TABLE passage_total (bytes BIGINT NOT NULL);
INSERT INTO passage_total VALUES (0);
-- Their ids, in order, with spaces between.
ALTER TABLE packages ADD COLUMN passages TEXT NOT NULL DEFAULT '';

CREATE TABLE token_spend (
    secret_hash TEXT NOT NULL,
    -- Since 1970, in UTC.
    day BIGINT NOT NULL,
    -- Of a dollar.
    billionths BIGINT NOT NULL,
    PRIMARY KEY (secret_hash, day)
);

-- Who was erased lately, under a keyed hash, for as long as an earlier request may still be sealed.
CREATE TABLE erasures (
    user_mark TEXT PRIMARY KEY,
    erased_at BIGINT NOT NULL,
    actor TEXT NOT NULL,
    reason TEXT NOT NULL
);
CREATE INDEX erasures_by_time ON erasures (erased_at);

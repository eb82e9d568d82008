-- A hold on a package keeps every package of its request.
ALTER TABLE holds ADD COLUMN request_key TEXT;
UPDATE holds SET request_key = (SELECT request_key FROM packages WHERE packages.package_id = holds.package_id);

-- Erasures that a hold has put off, or that are under way. Each covers the requests up to a time.
CREATE TABLE open_erasures (
    user_key TEXT PRIMARY KEY,
    up_to BIGINT NOT NULL,
    actor TEXT NOT NULL,
    reason TEXT NOT NULL
);

-- The packages that a case may have been made of. Once one is erased, no suite takes that case again.
CREATE TABLE package_copies (
    package_id TEXT PRIMARY KEY,
    request_key TEXT NOT NULL,
    prompt_key TEXT NOT NULL,
    captured_at BIGINT NOT NULL,
    user_key TEXT,
    tenant_key TEXT,
    erased BOOLEAN NOT NULL DEFAULT FALSE
);
CREATE INDEX package_copies_by_user ON package_copies (user_key);
-- Making a case has always been logged as a read.
INSERT INTO package_copies (package_id, request_key, prompt_key, captured_at, user_key, tenant_key)
    SELECT package_id, request_key, prompt_key, captured_at, user_key, tenant_key FROM packages
    WHERE package_id IN (SELECT package_id FROM log WHERE kind = 'access')
      AND prompt_key IN (SELECT prompt_key FROM suite_edits);

-- The scopes that requests have named, by which a rollback tells a real scope from a mistyped one.
CREATE TABLE requested_scopes (
    scope TEXT PRIMARY KEY
);
INSERT INTO requested_scopes (scope) SELECT DISTINCT scope FROM packages;

-- `true` was stored for a policy that said nothing. Unset, `second-approver` now decides.
UPDATE policies SET body = REPLACE(body, '"emergency-waivers":true', '"emergency-waivers":null');
UPDATE proposals SET body = REPLACE(body, '"emergency-waivers":true', '"emergency-waivers":null')
    WHERE status = 'AWAITING_APPROVAL';

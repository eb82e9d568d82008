-- How many packages there are of each kind, so that no page has to count them. The triggers keep it.
-- Each is counted twice: under its prompt, and under a blank key and version, which stand for all.
CREATE TABLE package_counts (
    prompt_key TEXT NOT NULL,
    -- Since 1970, in UTC.
    day BIGINT NOT NULL,
    version TEXT NOT NULL,
    verdict TEXT NOT NULL,
    outcomes TEXT NOT NULL,
    ruling TEXT NOT NULL,
    inspected_by BIGINT NOT NULL,
    packages BIGINT NOT NULL,
    bytes BIGINT NOT NULL,
    PRIMARY KEY (prompt_key, day, version, verdict, outcomes, ruling, inspected_by)
);

-- Its argument is 1 for rows that come, and -1 for rows that go.
CREATE FUNCTION count_packages() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO package_counts
    SELECT named.prompt_key, captured_at / 86400000000, named.version, verdict, outcomes, ruling, inspected_by,
        TG_ARGV[0]::BIGINT * COUNT(*), TG_ARGV[0]::BIGINT * SUM(LENGTH(payload))
    FROM moved, LATERAL (VALUES (moved.prompt_key, moved.version), ('', '')) AS named (prompt_key, version)
    GROUP BY 1, 2, 3, 4, 5, 6, 7
    ON CONFLICT (prompt_key, day, version, verdict, outcomes, ruling, inspected_by) DO UPDATE
    SET packages = package_counts.packages + excluded.packages, bytes = package_counts.bytes + excluded.bytes;
    RETURN NULL;
END $$;

CREATE TRIGGER count_sealed AFTER INSERT ON packages REFERENCING NEW TABLE AS moved
    FOR EACH STATEMENT EXECUTE FUNCTION count_packages('1');
CREATE TRIGGER count_before AFTER UPDATE ON packages REFERENCING OLD TABLE AS moved
    FOR EACH STATEMENT EXECUTE FUNCTION count_packages('-1');
CREATE TRIGGER count_after AFTER UPDATE ON packages REFERENCING NEW TABLE AS moved
    FOR EACH STATEMENT EXECUTE FUNCTION count_packages('1');
CREATE TRIGGER count_deleted AFTER DELETE ON packages REFERENCING OLD TABLE AS moved
    FOR EACH STATEMENT EXECUTE FUNCTION count_packages('-1');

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
) WITHOUT ROWID;

CREATE TRIGGER count_sealed AFTER INSERT ON packages BEGIN
    INSERT INTO package_counts VALUES
        (NEW.prompt_key, NEW.captured_at / 86400000000, NEW.version, NEW.verdict, NEW.outcomes, NEW.ruling,
            NEW.inspected_by, 1, LENGTH(NEW.payload)),
        ('', NEW.captured_at / 86400000000, '', NEW.verdict, NEW.outcomes, NEW.ruling,
            NEW.inspected_by, 1, LENGTH(NEW.payload))
    ON CONFLICT DO UPDATE SET packages = packages + excluded.packages, bytes = bytes + excluded.bytes;
END;

CREATE TRIGGER count_changed AFTER UPDATE ON packages BEGIN
    INSERT INTO package_counts VALUES
        (OLD.prompt_key, OLD.captured_at / 86400000000, OLD.version, OLD.verdict, OLD.outcomes, OLD.ruling,
            OLD.inspected_by, -1, -LENGTH(OLD.payload)),
        ('', OLD.captured_at / 86400000000, '', OLD.verdict, OLD.outcomes, OLD.ruling,
            OLD.inspected_by, -1, -LENGTH(OLD.payload)),
        (NEW.prompt_key, NEW.captured_at / 86400000000, NEW.version, NEW.verdict, NEW.outcomes, NEW.ruling,
            NEW.inspected_by, 1, LENGTH(NEW.payload)),
        ('', NEW.captured_at / 86400000000, '', NEW.verdict, NEW.outcomes, NEW.ruling,
            NEW.inspected_by, 1, LENGTH(NEW.payload))
    ON CONFLICT DO UPDATE SET packages = packages + excluded.packages, bytes = bytes + excluded.bytes;
END;

CREATE TRIGGER count_deleted AFTER DELETE ON packages BEGIN
    INSERT INTO package_counts VALUES
        (OLD.prompt_key, OLD.captured_at / 86400000000, OLD.version, OLD.verdict, OLD.outcomes, OLD.ruling,
            OLD.inspected_by, -1, -LENGTH(OLD.payload)),
        ('', OLD.captured_at / 86400000000, '', OLD.verdict, OLD.outcomes, OLD.ruling,
            OLD.inspected_by, -1, -LENGTH(OLD.payload))
    ON CONFLICT DO UPDATE SET packages = packages + excluded.packages, bytes = bytes + excluded.bytes;
END;

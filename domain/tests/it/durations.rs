use std::time::Duration;

use domain::evaluation::Guard;
use domain::parse_duration;
use serde_json::json;

use crate::support::*;

const DAY: u64 = 86_400;

#[test]
fn months_are_never_minutes() {
    for (text, seconds) in [
        ("P3M", 92 * DAY),
        ("p3m", 92 * DAY),
        ("PT3M", 180),
        ("3m", 180),
        ("P1Y", 366 * DAY),
        ("P2W", 14 * DAY),
        ("P1M2DT3M", 33 * DAY + 180),
        ("PT1.5H", 5400),
        ("90d", 90 * DAY),
        ("2days 1h", 2 * DAY + 3600),
    ] {
        assert_eq!(parse_duration(text), Ok(Duration::from_secs(seconds)), "{text}");
    }
    for text in ["", "P", "90", "P5S", "P3H", "-P1D", "P-1D", "PT1D", "P99999Y"] {
        assert_says(parse_duration(text).unwrap_err(), "expected a length of time");
    }
}

#[test]
fn a_policy_reads_them_too_and_keeps_them_when_stored() {
    let guard: Guard = typed(json!({ "min-time": "PT5M", "deadline": "P1M" }));
    assert_eq!((guard.min_time.0.as_secs(), guard.deadline.0.as_secs()), (300, 31 * DAY));
    assert_eq!(typed::<Guard>(json!(guard)), guard);
}

//! Lengths of time as people write them, in settings and in policies.

use std::time::Duration;

use jiff::Span;
use jiff::civil::{Date, date};

use crate::InputError;

/// Months and years are counted from here, where they are long, so that none falls short.
const LONG_MONTHS: Date = date(1999, 7, 1);

/// Reads `30s`, `1h 30m` or `90d`, or ISO 8601, in which `P3M` is three months and `PT3M` three minutes.
pub fn parse_duration(text: &str) -> Result<Duration, InputError> {
    let duration = if text.starts_with(['P', 'p']) {
        let signed = text.parse::<Span>().and_then(|span| span.to_duration(LONG_MONTHS));
        signed.and_then(Duration::try_from).ok()
    } else {
        humantime::parse_duration(text).ok()
    };
    duration.ok_or_else(|| {
        InputError::new("expected a length of time such as 30s, 10m, 24h or 90d, or PT10M or P3M")
    })
}

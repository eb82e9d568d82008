use std::fmt;
use std::ops::{Add, Sub};
use std::str::FromStr;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use time::OffsetDateTime;
use time::format_description::well_known::Rfc3339;
use time::macros::format_description;

use crate::InputError;

/// An instant in UTC, to the microsecond.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String", into = "String")]
#[schemars(extend("format" = "date-time"))]
pub struct Timestamp(i64);

impl Timestamp {
    pub const fn from_micros(since_epoch: i64) -> Self {
        Self(since_epoch)
    }

    pub const fn micros(self) -> i64 {
        self.0
    }

    /// The UTC day, as `YYYY-MM-DD`.
    pub fn date(self) -> String {
        OffsetDateTime::from(self).date().to_string()
    }

    /// To the second, as people read it: `2026-10-17 09:30:05 UTC`.
    pub fn readable(self) -> String {
        let (hour, minute, second) = OffsetDateTime::from(self).to_hms();
        format!("{} {hour:02}:{minute:02}:{second:02} UTC", self.date())
    }
}

impl From<OffsetDateTime> for Timestamp {
    fn from(time: OffsetDateTime) -> Self {
        Self(time.unix_timestamp() * 1_000_000 + i64::from(time.microsecond()))
    }
}

impl From<Timestamp> for OffsetDateTime {
    fn from(time: Timestamp) -> Self {
        Self::UNIX_EPOCH.saturating_add(time::Duration::microseconds(time.0))
    }
}

fn micros_in(span: Duration) -> i64 {
    span.as_micros().try_into().unwrap_or(i64::MAX)
}

impl Add<Duration> for Timestamp {
    type Output = Self;

    fn add(self, span: Duration) -> Self {
        Self(self.0.saturating_add(micros_in(span)))
    }
}

impl Sub<Duration> for Timestamp {
    type Output = Self;

    fn sub(self, span: Duration) -> Self {
        Self(self.0.saturating_sub(micros_in(span)))
    }
}

impl FromStr for Timestamp {
    type Err = InputError;

    fn from_str(text: &str) -> Result<Self, InputError> {
        // Also as `readable` writes it, so that a time can be copied from the history.
        OffsetDateTime::parse(&text.replace(" UTC", "Z").replace(' ', "T"), &Rfc3339)
            .map(Self::from)
            .map_err(|_| InputError::new("expected a time such as 2026-10-17T09:30:00Z"))
    }
}

impl TryFrom<String> for Timestamp {
    type Error = InputError;

    fn try_from(text: String) -> Result<Self, InputError> {
        text.parse()
    }
}

impl fmt::Display for Timestamp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // A fixed width, so that the text sorts as the instants do.
        let form = format_description!(
            "[year]-[month]-[day]T[hour]:[minute]:[second].[subsecond digits:6]Z"
        );
        f.pad(&OffsetDateTime::from(*self).format(form).map_err(|_| fmt::Error)?)
    }
}

impl From<Timestamp> for String {
    fn from(time: Timestamp) -> String {
        time.to_string()
    }
}

//! The stretch of time that the inspector's figures cover, and how its packages are counted.

use domain::access::{Permission, Principal, Reach};
use domain::{PromptKey, Timestamp};
use engine::input::blank_as_none;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::query::Statement;
use crate::platform::{Result, check_period};

pub(crate) const DAY_MICROS: i64 = 86_400_000_000;
const DEFAULT_DAYS: i64 = 7;
/// Starts a query of [`Period::counts`].
pub(super) const TOTAL: &str = "SELECT CAST(COALESCE(SUM(packages), 0) AS BIGINT)";

/// Both ends are included. By default, it starts at midnight UTC seven days before its end.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Period {
    #[serde(deserialize_with = "blank_as_none")]
    pub from: Option<Timestamp>,
    #[serde(deserialize_with = "blank_as_none")]
    pub to: Option<Timestamp>,
    #[serde(deserialize_with = "blank_as_none")]
    pub prompt_key: Option<PromptKey>,
    /// The prompts that the caller may see.
    #[serde(skip)]
    pub reach: Reach,
}

/// What a query tells apart, when it is of all prompts.
#[derive(Clone, Copy)]
pub(super) enum Detail<'a> {
    None,
    Versions,
    /// The versions of these prompts. Those of any other add up to zero or less.
    VersionsOf(&'a [String]),
}

impl Period {
    pub(crate) fn seen_by(&self, by: &Principal) -> Result<Self> {
        by.authorize(Permission::Read, self.prompt_key.as_ref(), None)?;
        Ok(Self { reach: by.reach(Permission::Read), ..self.clone() })
    }

    pub(crate) fn ends(&self, now: Timestamp) -> Result<(Timestamp, Timestamp)> {
        check_period(self.from, self.to)?;
        let to = self.to.unwrap_or(now.max(self.from.unwrap_or(now)));
        let midnight = Timestamp::from_micros((day_of(to) - DEFAULT_DAYS) * DAY_MICROS);
        Ok((self.from.unwrap_or(midnight.max(to.min(Timestamp::from_micros(0)))), to))
    }

    /// Adds a WHERE clause to a query of packages or of findings.
    pub(super) fn narrow(&self, query: Statement, (from, to): (Timestamp, Timestamp)) -> Statement {
        let query = query.push(" WHERE captured_at >=", from).push(" AND captured_at <=", to);
        query.and("prompt_key =", self.prompt_key.as_ref()).within(&self.reach)
    }

    /// Adds FROM and WHERE, for rows whose `packages` add up to those of the period: the counts
    /// of each day that it touches, and -1 for each package of those days that lies outside it.
    pub(super) fn counts(
        &self,
        query: Statement,
        (from, to): (Timestamp, Timestamp),
        detail: Detail<'_>,
    ) -> Statement {
        const COLUMNS: &str = "prompt_key, version, verdict, outcomes, ruling, inspected_by";
        let (first, last, key) = (day_of(from), day_of(to), self.prompt_key.as_ref());
        let query = query.then(" FROM (SELECT day, packages, ").then(COLUMNS);
        let query =
            query.push(" FROM package_counts WHERE day >=", first).push(" AND day <=", last);
        let mut query = match (key, detail) {
            (Some(key), _) => query.push(" AND prompt_key =", key),
            (None, Detail::None) if matches!(self.reach, Reach::Everything) => {
                query.then(" AND prompt_key = ''")
            }
            (None, Detail::None | Detail::Versions) => query.then(" AND prompt_key <> ''"),
            (None, Detail::VersionsOf(keys)) => {
                query.then(" AND prompt_key IN").list(keys.iter().map(String::as_str))
            }
        };
        for (day, start, end) in [
            (first, first * DAY_MICROS, from.micros()),
            (last, to.micros() + 1, (last + 1) * DAY_MICROS),
        ] {
            query = (query.push(" UNION ALL SELECT", day).then(", -1, ").then(COLUMNS))
                .push(" FROM packages WHERE captured_at >=", start)
                .push(" AND captured_at <", end)
                // As an expression, or the key's index is chosen over the few hours in question.
                .and("prompt_key || '' =", key);
        }
        query.then(") AS counts WHERE TRUE").within(&self.reach)
    }
}

pub(crate) fn day_of(time: Timestamp) -> i64 {
    time.micros().div_euclid(DAY_MICROS)
}

//! The dashboard's figures. Each is a number of packages, so that it can lead to a list of them.

use std::collections::BTreeMap;
use std::time::Duration;

use domain::input::blank_as_none;
use domain::inspection::{Check, Outcome, Verdict};
use domain::prompt::RulingResult;
use domain::{PromptKey, Timestamp};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::store;
use crate::evidence::check_period;
use crate::store::{Query, parsed, sql};
use crate::{Result, Services};

const DEFAULT_PERIOD: Duration = Duration::from_hours(7 * 24);
const DAY_MICROS: i64 = 86_400_000_000;

/// Both ends are included. By default, the last 7 days.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Period {
    #[serde(deserialize_with = "blank_as_none")]
    pub from: Option<Timestamp>,
    #[serde(deserialize_with = "blank_as_none")]
    pub to: Option<Timestamp>,
    #[serde(deserialize_with = "blank_as_none")]
    pub prompt_key: Option<PromptKey>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Overview {
    pub from: Timestamp,
    pub to: Timestamp,
    pub verdicts: BTreeMap<Verdict, i64>,
    /// The inspected packages that had a minimum action, by how their answers stood to it.
    pub minimum_actions: BTreeMap<RulingResult, i64>,
    pub checks: Vec<CheckCounts>,
    pub trend: Vec<Trend>,
    /// The ten with mismatches in most packages.
    pub entries: Vec<TopEntry>,
    pub resources: Vec<TopResource>,
    pub versions: Vec<VersionVerdicts>,
    /// The packages of any period that wait for the inspector.
    pub backlog: i64,
    pub enabled: bool,
}

/// Packages, by the worst item that the check counted in each.
#[derive(Debug, Clone, Copy, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CheckCounts {
    pub check_code: Check,
    pub matched: i64,
    pub mismatched: i64,
    pub unverifiable: i64,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Trend {
    /// In UTC.
    pub day: String,
    #[serde(flatten)]
    pub counts: CheckCounts,
}

#[derive(Debug, Clone, Serialize, sqlx::FromRow, JsonSchema)]
pub struct TopEntry {
    pub block: String,
    pub entry: String,
    pub packages: i64,
}

#[derive(Debug, Clone, Serialize, sqlx::FromRow, JsonSchema)]
pub struct TopResource {
    pub resource: String,
    pub packages: i64,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct VersionVerdicts {
    pub prompt_key: String,
    pub prompt_version: String,
    pub verdicts: BTreeMap<Verdict, i64>,
}

impl Period {
    pub(super) fn ends(&self, now: Timestamp) -> Result<(Timestamp, Timestamp)> {
        check_period(self.from, self.to)?;
        let to = self.to.unwrap_or(now.max(self.from.unwrap_or(now)));
        Ok((self.from.unwrap_or(to - DEFAULT_PERIOD), to))
    }

    /// Adds a WHERE clause to a query of packages or of findings.
    pub(super) fn narrow(&self, query: Query, (from, to): (Timestamp, Timestamp)) -> Query {
        let query = query.push(" WHERE captured_at >=", from).push(" AND captured_at <=", to);
        query.and("prompt_key =", self.prompt_key.as_ref())
    }
}

impl CheckCounts {
    fn none(check_code: Check) -> Self {
        Self { check_code, matched: 0, mismatched: 0, unverifiable: 0 }
    }

    fn add(&mut self, outcome: Outcome, packages: i64) {
        *match outcome {
            Outcome::Matched => &mut self.matched,
            Outcome::Mismatch => &mut self.mismatched,
            Outcome::Unverifiable => &mut self.unverifiable,
        } += packages;
    }
}

impl Services {
    pub async fn inspection_overview(&self, period: &Period) -> Result<Overview> {
        let (from, to) = period.ends(self.now())?;
        let select = |text: &'static str| period.narrow(sql(text), (from, to));
        let mut tx = self.database.read().await?;
        let groups = select(
            "SELECT captured_at / 86400000000, prompt_key, version, verdict, outcomes, ruling, COUNT(*)
             FROM packages",
        );
        let groups: Vec<(i64, String, String, String, String, String, i64)> =
            groups.then(" GROUP BY 1, 2, 3, 4, 5, 6").all(&mut tx).await?;

        let none: BTreeMap<Verdict, i64> = Verdict::all().map(|it| (it, 0)).collect();
        let mut checks: Vec<CheckCounts> = Check::all().map(CheckCounts::none).collect();
        let (mut verdicts, mut versions, mut days) =
            (none.clone(), BTreeMap::new(), BTreeMap::new());
        let mut minimum_actions = BTreeMap::new();
        for (day, key, version, verdict, outcomes, ruling, packages) in groups {
            if let Ok(ruling) = ruling.parse() {
                *minimum_actions.entry(ruling).or_default() += packages;
            }
            let verdict: Verdict = parsed(&verdict)?;
            let of_version = versions.entry((key, version)).or_insert_with(|| none.clone());
            *of_version.entry(verdict).or_default() += packages;
            *verdicts.entry(verdict).or_default() += packages;
            for (check, outcome) in store::outcomes(&outcomes) {
                checks[check as usize].add(outcome, packages);
                days.entry((day, check)).or_insert(CheckCounts::none(check)).add(outcome, packages);
            }
        }

        let entries =
            select("SELECT block, entry, COUNT(DISTINCT leaf_index) AS packages FROM findings")
                .then(" AND outcome = 'MISMATCH' AND entry IS NOT NULL")
                .then(" GROUP BY 1, 2 ORDER BY 3 DESC, 1, 2 LIMIT 10");
        let resources =
            select("SELECT resource, COUNT(DISTINCT leaf_index) AS packages FROM findings")
                .then(" AND outcome = 'MISMATCH' AND resource IS NOT NULL")
                .then(" GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 10");
        let date = |day: i64| Timestamp::from_micros(day * DAY_MICROS).date();
        let trend = days.into_iter().map(|((day, _), counts)| Trend { day: date(day), counts });
        let versions = versions.into_iter().map(|((prompt_key, prompt_version), verdicts)| {
            VersionVerdicts { prompt_key, prompt_version, verdicts }
        });
        Ok(Overview {
            from,
            to,
            verdicts,
            minimum_actions,
            checks,
            trend: trend.collect(),
            versions: versions.collect(),
            entries: entries.all(&mut tx).await?,
            resources: resources.all(&mut tx).await?,
            backlog: store::backlog(&mut tx).await?,
            enabled: self.settings.inspection.enabled,
        })
    }
}

//! The dashboard's figures. Each is a number of packages, so that it can lead to a list of them.

use std::collections::BTreeMap;
use std::time::Duration;

use domain::access::Reach;
use domain::inspection::{Check, Outcome, Verdict};
use domain::{PromptKey, Timestamp, Version};
use engine::prompt::RulingResult;
use schemars::JsonSchema;
use serde::Serialize;

use super::database::Tx;
use super::inspections;
use super::period::{DAY_MICROS, Detail, Period, day_of};
use super::query::{parsed, row, sql};
use crate::platform::Result;

const VERSIONS_SHOWN: usize = 50;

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
    /// At most 50, by failures and then by packages. They are of the 50 prompts with most
    /// mismatches and the first 50 by name; `promptKey` shows any other.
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

row! {
    #[derive(Debug, Clone, Serialize, JsonSchema)]
    pub struct TopEntry {
        pub block: String,
        pub entry: String,
        pub packages: i64,
    }
}

row! {
    #[derive(Debug, Clone, Serialize, JsonSchema)]
    pub struct TopResource {
        pub resource: String,
        pub packages: i64,
    }
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct VersionVerdicts {
    pub prompt_key: String,
    pub prompt_version: String,
    pub verdicts: BTreeMap<Verdict, i64>,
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

pub async fn overview(
    tx: &mut Tx,
    period: &Period,
    now: Timestamp,
    text: &Reach,
    enabled: bool,
) -> Result<Overview> {
    let (from, to) = period.ends(now)?;
    let select = |text: &'static str| period.narrow(sql(text), (from, to));
    let groups = sql("SELECT day, verdict, outcomes, ruling, CAST(SUM(packages) AS BIGINT)");
    let groups = period.counts(groups, (from, to), Detail::None);
    let groups: Vec<(i64, String, String, String, i64)> =
        groups.then(" GROUP BY 1, 2, 3, 4 HAVING SUM(packages) > 0").all(tx).await?;

    let mut checks: Vec<CheckCounts> = Check::all().map(CheckCounts::none).collect();
    let (mut verdicts, mut days) = (no_verdicts(), BTreeMap::new());
    let mut minimum_actions = BTreeMap::new();
    for (day, verdict, outcomes, ruling, packages) in groups {
        if let Ok(ruling) = ruling.parse() {
            *minimum_actions.entry(ruling).or_default() += packages;
        }
        *verdicts.entry(parsed(&verdict)?).or_default() += packages;
        for (check, outcome) in inspections::outcomes(&outcomes) {
            checks[check as usize].add(outcome, packages);
            days.entry((day, check)).or_insert(CheckCounts::none(check)).add(outcome, packages);
        }
    }

    let entries =
        select("SELECT block, entry, COUNT(DISTINCT leaf_index) AS packages FROM findings")
            .then(" AND outcome = 'MISMATCH' AND entry IS NOT NULL")
            .then(" GROUP BY 1, 2 ORDER BY 3 DESC, 1, 2 LIMIT 10");
    let resources = select("SELECT resource, COUNT(DISTINCT leaf_index) AS packages FROM findings")
        .within(text)
        .then(" AND outcome = 'MISMATCH' AND resource IS NOT NULL")
        .then(" GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 10");
    let date = |day: i64| Timestamp::from_micros(day * DAY_MICROS).date();
    let trend = days.into_iter().map(|((day, _), counts)| Trend { day: date(day), counts });
    let mut resources: Vec<TopResource> = resources.all(tx).await?;
    for top in &mut resources {
        top.resource = tx.plain(&top.resource)?.into_owned();
    }
    resources.sort_by(|a, b| (b.packages, &a.resource).cmp(&(a.packages, &b.resource)));
    Ok(Overview {
        from,
        to,
        verdicts,
        minimum_actions,
        checks,
        trend: trend.collect(),
        versions: versions(tx, period, (from, to)).await?,
        entries: entries.all(tx).await?,
        resources,
        backlog: inspections::backlog(tx, &period.reach).await?,
        enabled,
    })
}

fn no_verdicts() -> BTreeMap<Verdict, i64> {
    Verdict::all().map(|verdict| (verdict, 0)).collect()
}

/// Those with most mismatches, and the first by name. Ranking all would read every prompt's counts.
async fn prompts_shown(
    tx: &mut Tx,
    period: &Period,
    (from, to): (Timestamp, Timestamp),
) -> Result<Vec<String>> {
    if let Some(key) = &period.prompt_key {
        return Ok(vec![key.to_string()]);
    }
    let failing = period
        .narrow(sql("SELECT prompt_key FROM findings"), (from, to))
        .then(" AND outcome = 'MISMATCH' GROUP BY 1 ORDER BY COUNT(DISTINCT leaf_index) DESC, 1");
    let first = sql("SELECT DISTINCT prompt_key FROM package_counts WHERE prompt_key > ''")
        .push(" AND packages > 0 AND day >=", day_of(from))
        .push(" AND day <=", day_of(to))
        .within(&period.reach)
        .then(" ORDER BY 1");
    let mut keys = Vec::new();
    for query in [failing, first] {
        let rows = query.push(" LIMIT", VERSIONS_SHOWN).all::<(String,)>(tx).await?;
        keys.extend(rows.into_iter().map(|(key,)| key));
    }
    Ok(keys)
}

async fn versions(
    tx: &mut Tx,
    period: &Period,
    ends: (Timestamp, Timestamp),
) -> Result<Vec<VersionVerdicts>> {
    let keys = prompts_shown(tx, period, ends).await?;
    let query = sql("SELECT prompt_key, version, verdict, CAST(SUM(packages) AS BIGINT)");
    let query = period
        .counts(query, ends, Detail::VersionsOf(&keys))
        .then(" GROUP BY 1, 2, 3 HAVING SUM(packages) > 0");
    let mut found = BTreeMap::new();
    for (key, version, verdict, packages) in query.all::<(String, String, String, i64)>(tx).await? {
        found.entry((key, version)).or_insert_with(no_verdicts).insert(parsed(&verdict)?, packages);
    }
    let row = |((prompt_key, prompt_version), verdicts)| VersionVerdicts {
        prompt_key,
        prompt_version,
        verdicts,
    };
    let mut all: Vec<VersionVerdicts> = found.into_iter().map(row).collect();
    all.sort_by_cached_key(|it| (-it.verdicts[&Verdict::Fail], -it.verdicts.values().sum::<i64>()));
    all.truncate(VERSIONS_SHOWN);
    Ok(all)
}

const LATELY: Duration = Duration::from_hours(24);

#[derive(Debug, Clone)]
pub struct FaultyPackages {
    pub key: PromptKey,
    pub version: Version,
    pub verdict: Verdict,
    pub packages: i64,
}

/// Most first.
pub(crate) async fn faulty(
    tx: &mut Tx,
    now: Timestamp,
    key: Option<&PromptKey>,
    reach: &Reach,
) -> Result<Vec<FaultyPackages>> {
    let query = sql(
        "SELECT prompt_key, version, verdict, COUNT(*) FROM packages WHERE verdict IN ('FAIL', 'ERROR')",
    );
    // As an expression, or the key's index is chosen over that of the few faults.
    let query = query
        .push(" AND captured_at >=", now - LATELY)
        .and("prompt_key || '' =", key)
        .within(reach);
    let rows: Vec<(String, String, String, i64)> =
        query.then(" GROUP BY 3, 1, 2 ORDER BY 4 DESC, 1, 2, 3").all(tx).await?;
    let read = |(key, version, verdict, packages): (String, String, String, i64)| {
        let (key, version, verdict) = (parsed(&key)?, parsed(&version)?, parsed(&verdict)?);
        Ok(FaultyPackages { key, version, verdict, packages })
    };
    rows.into_iter().map(read).collect()
}

//! Inspecting again, on a person's word: one package at once, or a period by way of the job.

use domain::Timestamp;
use domain::access::Principal;
use domain::inspection::{INSPECTOR, Verdict};
use schemars::JsonSchema;
use serde::Serialize;

use super::period::{Detail, Period, TOTAL};
use super::store::{self, Stored, Trigger};
use crate::store::sql;
use crate::{Error, Result, Services};

/// Small enough that sealing never waits long for SQLite's one writer.
const BATCH: usize = 500;

#[derive(Debug, Clone, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Reinspected {
    pub package_id: String,
    pub verdict: Verdict,
    pub inspector_version: String,
    pub mismatch_count: usize,
    pub unverifiable_count: usize,
}

#[derive(Debug, Clone, Copy, Serialize, JsonSchema)]
pub struct Progress {
    pub from: Timestamp,
    pub to: Timestamp,
    pub packages: i64,
    /// Those that wait for the job.
    pub uninspected: i64,
}

impl Services {
    pub async fn reinspect(&self, by: &Principal, package_id: &str) -> Result<Reinspected> {
        let subject = self.gather_one(package_id).await?;
        let inspection =
            self.examine(&subject, self.source_records(&subject).await.unwrap_or(None)).await;
        let (inspected_at, actor) = (self.now(), Some(by.user.to_string()));
        let result = Stored { inspected_at, trigger: Trigger::Operator, actor, inspection };
        let mut tx = store::write(&self.database).await?;
        store::save(&mut tx, &subject, &result).await?;
        tx.commit().await?;
        Ok(Reinspected {
            package_id: subject.due.package_id,
            verdict: result.inspection.verdict,
            inspector_version: result.inspection.inspector_version,
            mismatch_count: result.inspection.mismatch_count,
            unverifiable_count: result.inspection.unverifiable_count,
        })
    }

    /// Withdraws the period's verdicts, so that the job makes them again. Their history stays.
    pub async fn reinspect_period(&self, period: &Period) -> Result<Progress> {
        if period.from.is_none() || period.to.is_none() {
            return Err(Error::invalid("from, to: name both ends of the period"));
        }
        let ends = period.ends(self.now())?;
        let mut after = -1_i64;
        loop {
            let mut tx = store::write(&self.database).await?;
            let withdraw = sql("UPDATE packages SET inspected_by = 0, ruling = '',
                     verdict = 'NOT_INSPECTED', outcomes = '', clean = FALSE
                 WHERE leaf_index IN (SELECT leaf_index FROM packages");
            let withdraw = period.narrow(withdraw, ends).push(" AND leaf_index >", after);
            let withdraw = withdraw.push(" ORDER BY leaf_index LIMIT", BATCH);
            let done: Vec<(i64,)> = withdraw.then(") RETURNING leaf_index").all(&mut tx).await?;
            let Some((last,)) = done.into_iter().max() else { break };
            let found = period.narrow(sql("DELETE FROM findings"), ends);
            let found = found.push(" AND leaf_index >", after).push(" AND leaf_index <=", last);
            found.execute(&mut tx).await?;
            tx.commit().await?;
            after = last;
        }
        self.reinspection_progress(period).await
    }

    pub async fn reinspection_progress(&self, period: &Period) -> Result<Progress> {
        let (from, to) = period.ends(self.now())?;
        let count = sql(TOTAL).push(
            ", CAST(COALESCE(SUM(packages) FILTER (WHERE inspected_by <",
            i64::from(INSPECTOR),
        );
        let count = period.counts(count.then("), 0) AS BIGINT)"), (from, to), Detail::None);
        let (packages, uninspected) = count.one(&mut self.database.read().await?).await?;
        Ok(Progress { from, to, packages, uninspected })
    }
}

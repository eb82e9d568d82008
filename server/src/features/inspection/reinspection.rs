//! Inspecting again, on a person's word: one package at once, or a period by way of the job.

use domain::access::Principal;
use domain::inspection::Verdict;
use schemars::JsonSchema;
use serde::Serialize;

use super::Inspector;
use crate::platform::{Error, Result};
use crate::store::{self, Period, Progress, SavedInspection, Trigger};

#[derive(Debug, Clone, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Reinspected {
    pub package_id: String,
    pub verdict: Verdict,
    pub inspector_version: String,
    pub mismatch_count: usize,
    pub unverifiable_count: usize,
}

impl Inspector {
    pub async fn reinspect(&self, by: &Principal, package_id: &str) -> Result<Reinspected> {
        let subject = self.gather_one(package_id).await?;
        let source = self.source_records(&subject).await.unwrap_or(None);
        let inspection = self.examine(&subject, source).await?;
        let (inspected_at, actor) = (self.clock.now(), Some(by.user.to_string()));
        let result =
            SavedInspection { inspected_at, trigger: Trigger::Operator, actor, inspection };
        let mut tx = store::inspections::write(&self.database).await?;
        store::inspections::save(&mut tx, vec![subject.with(&result)]).await?;
        tx.commit().await?;
        Ok(Reinspected {
            package_id: subject.due.package_id,
            verdict: result.inspection.verdict,
            inspector_version: result.inspection.inspector_version,
            mismatch_count: result.inspection.mismatch_count,
            unverifiable_count: result.inspection.unverifiable_count,
        })
    }

    /// Has the job make the period's verdicts again. Until then the present ones stand.
    pub async fn reinspect_period(&self, by: &Principal, period: &Period) -> Result<Progress> {
        let period = &period.seen_by(by)?;
        if period.from.is_none() || period.to.is_none() {
            return Err(Error::invalid("from, to: name both ends of the period"));
        }
        let ends = period.ends(self.clock.now())?;
        let mut after = -1_i64;
        loop {
            let mut tx = store::inspections::write(&self.database).await?;
            let Some(last) = store::inspected::withdraw(&mut tx, period, ends, after).await? else {
                break;
            };
            tx.commit().await?;
            after = last;
        }
        self.reinspection_progress(by, period).await
    }

    pub async fn reinspection_progress(&self, by: &Principal, period: &Period) -> Result<Progress> {
        let period = &period.seen_by(by)?;
        let (from, to) = period.ends(self.clock.now())?;
        store::inspected::progress(&mut self.database.read().await?, period, (from, to)).await
    }
}

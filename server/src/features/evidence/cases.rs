//! Taking an erased user's text out of suites, runs and replays.

use domain::evaluation::{Case, CaseResult, EditedParts, RunStatus, Suite, SuiteUpload};
use domain::release::{Action, Entry};
use domain::{Limits, PromptKey};

use super::SealedEvidence;
use crate::platform::Result;
use crate::store;

const ERASED: &str = "an erasure removed one of its cases";

impl SealedEvidence {
    /// Removes what was made of these packages, and returns how many cases that was. Suites go
    /// first, so that no later run can have one.
    pub(crate) async fn erase_cases(&self, packages: &[String], actor: &str) -> Result<usize> {
        if packages.is_empty() {
            return Ok(0);
        }
        let is_theirs = |case: &Case| case.package.as_ref().is_some_and(|id| packages.contains(id));
        let mut removed = 0;
        // A case may be on its way into any suite, and only that key's lock waits for it.
        for key in self.snapshots.prompt_keys().await? {
            removed += self.remove_cases(&key, is_theirs, actor).await?;
        }
        let runs = store::evaluations::ids(&mut self.database.read().await?).await?;
        for id in runs {
            let mut tx = self.database.read().await?;
            let plan = store::evaluations::plan(&mut tx, &id).await?;
            let results = store::evaluations::all_results(&mut tx, &id).await?;
            drop(tx);
            if plan.iter().chain(results.iter().map(|result| &result.case)).any(is_theirs) {
                self.erase_results(&id, is_theirs).await?;
            }
        }
        Ok(removed)
    }

    async fn remove_cases(
        &self,
        key: &PromptKey,
        is_theirs: impl Fn(&Case) -> bool,
        actor: &str,
    ) -> Result<usize> {
        let mut tx = self.database.write_key(key).await?;
        let present = store::suites::cases(&mut tx, key).await?;
        if !present.iter().any(&is_theirs) {
            return Ok(0);
        }
        let kept: Vec<Case> = present.iter().filter(|case| !is_theirs(case)).cloned().collect();
        let (removed, act) = (present.len() - kept.len(), self.clock.act(actor));
        if kept.is_empty() {
            store::suites::remove_suite(&mut tx, key).await?;
        } else {
            let limits = Limits { suite_cases: usize::MAX, ..self.settings.limits };
            store::suites::put_suite(&mut tx, key, &Suite::new(kept.clone(), &limits)?).await?;
        }
        // A workspace may have moved one into a table, where it has no origin.
        let unmarked = |case: &Case| Case { package: None, must_hold: None, ..case.clone() };
        let moved: Vec<Case> =
            present.iter().filter(|case| is_theirs(case)).map(unmarked).collect();
        let present = [present, moved].concat();
        let upload = SuiteUpload { cases: Some(kept), ..SuiteUpload::of(key) };
        let edited = EditedParts::by(&upload, &present, &Default::default());
        store::suites::record_edit(&mut tx, key, &act, &edited).await?;
        let entry =
            Entry::new(key, Action::ChangeSuite, &act, &format!("{removed} removed by an erasure"));
        store::history::append(&mut tx, &[entry]).await?;
        tx.commit().await.map(|()| removed)
    }

    /// A run that is going ends, since its node holds the text too and would store it again.
    async fn erase_results(&self, id: &str, is_theirs: impl Fn(&Case) -> bool) -> Result<()> {
        let mut tx = self.database.write(id).await?;
        let Some(mut run) = store::evaluations::run(&mut tx, id).await? else { return Ok(()) };
        if run.status == RunStatus::Running {
            run.end(RunStatus::Cancelled, Some(ERASED.to_owned()), self.clock.now());
        }
        // A provider's error may quote the case.
        run.fault = run.fault.map(|_| ERASED.to_owned());
        store::evaluations::put_run(&mut tx, &run).await?;
        let results: Vec<CaseResult> = store::evaluations::all_results(&mut tx, id).await?;
        for mut result in results.into_iter().filter(|result| is_theirs(&result.case)) {
            result.erase();
            store::evaluations::replace_result(&mut tx, id, &result).await?;
        }
        tx.commit().await
    }
}

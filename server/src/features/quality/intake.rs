//! An application's score of an answer.

use domain::access::Principal;
use domain::evaluation::{MOST_SCORE_NAMES, Policy};
use domain::evidence::{Package, Stage};
use domain::quality::{ReportedScore, ScoreError, ScoreSource};
use domain::{PromptKey, Version};
use engine::select::Cause;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Quality;
use crate::gateway::reportable;
use crate::platform::{Error, Result};
use crate::store::{self, Score, ScoredRequest, Tx};

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct ScoreReport {
    pub request_id: String,
    pub name: String,
    /// A number, or true or false.
    #[schemars(extend("type" = ["number", "boolean"]))]
    pub value: Value,
    pub comment: Option<String>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ScoreReceipt {
    pub prompt_key: PromptKey,
    /// The version that gave the answer.
    pub prompt_version: Version,
    /// False if the request's user has been erased.
    pub stored: bool,
    pub replaced: bool,
    /// Whether the policy declares it. Any other score is shown, and nothing acts on it.
    pub declared: bool,
}

impl Quality {
    pub(crate) async fn report_score(
        &self,
        by: &Principal,
        report: &ScoreReport,
    ) -> Result<ScoreReceipt> {
        let id = reportable(&self.signer, self.clock.now(), by, &report.request_id)?;
        let (key, request) = (&id.prompt_key, ScoredRequest::of(&id));
        let policy = store::suites::policy(&mut self.database.read().await?, key).await?;
        let checked =
            ReportedScore::check(&policy, &report.name, &report.value, report.comment.as_deref());
        let checked = checked.map_err(refusal)?;

        // Only what a guard counts takes the prompt's lock, which a release may be waiting for.
        let is_a_failure = checked.is_low() && id.assignment.is_some();
        let mut tx = match is_a_failure {
            true => self.database.write_key(key).await?,
            false => self.database.write(store::scores::LOCK).await?,
        };
        tx.lock(store::scores::LOCK).await?;
        let declared = policy.declared_score(&checked.name).map(|(_, range)| range);
        if declared.is_none() {
            require_room_for(&mut tx, key, &policy, &checked.name).await?;
        }
        let score = Score {
            comment: report.comment.clone(),
            package_id: Some(Package::id_for(&id.nonce, Stage::Decision)),
            ..request.score(&id.version, ScoreSource::Application, &checked.name, checked.value)
        };
        let stored = !store::score_custody::is_erased(&mut tx, &request).await?;
        let replaced = stored && self.scores.keep(&mut tx, &request, score.clone()).await?;
        if is_a_failure {
            store::rollouts::count_failure(&mut tx, &id, Cause::LowScore).await?;
        }
        tx.commit().await?;
        if let Some((range, badness)) =
            declared.zip(checked.badness).filter(|_| stored && !replaced)
        {
            self.scores.watch(&request, &score, range.definition(), badness);
        }
        let (prompt_key, prompt_version) = (key.clone(), id.version.clone());
        Ok(ScoreReceipt {
            prompt_key,
            prompt_version,
            stored,
            replaced,
            declared: declared.is_some(),
        })
    }
}

/// An id or a time in the name would make a new chart of each score.
async fn require_room_for(tx: &mut Tx, key: &PromptKey, policy: &Policy, name: &str) -> Result<()> {
    let mut names = store::scores::reported_names(tx, key).await?;
    names.retain(|known| policy.declared_score(known).is_none());
    if names.len() < MOST_SCORE_NAMES || names.iter().any(|known| known == name) {
        return Ok(());
    }
    let message = format!(
        "name: {key} has scores of {MOST_SCORE_NAMES} names that its policy does not declare; \
         use one of those, or declare this one under `scores`"
    );
    Err(Error::unprocessable("TOO_MANY_SCORE_NAMES", message))
}

fn refusal(error: ScoreError) -> Error {
    let is_range = matches!(error, ScoreError::OutOfRange { .. });
    Error::unprocessable(if is_range { "SCORE_OUT_OF_RANGE" } else { "INVALID_INPUT" }, error)
}

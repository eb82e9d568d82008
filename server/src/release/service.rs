//! The commands. Each takes the key's lock, asks the domain, and commits the change together
//! with its history.

use domain::PromptKey;
use domain::access::Principal;
use domain::input::null_as_default;
use domain::release::{
    self, Act, Dossier, Execution, ExecutionStatus, Outcome, Reason, Receipt, Refusal, RollbackRequest,
    RollbackResult, ShadowRequest, TransitionRequest, Verdict,
};
use domain::webhook::Notice;
use serde::{Deserialize, Serialize};

use super::{history, rollbacks, store};
use crate::store::Tx;
use crate::{Error, Result, Services, access, bundle, evaluation};

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct ArchiveRequest {
    pub prompt_key: PromptKey,
    #[serde(default, deserialize_with = "null_as_default")]
    pub reason: Reason,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Archived {
    pub prompt_key: PromptKey,
    pub archived: bool,
}

impl Services {
    pub async fn transition(&self, by: &Principal, request: &TransitionRequest) -> Result<Receipt> {
        let mut tx = self.database.write_key(&request.prompt_key).await?;
        let dossier = self.dossier(&mut tx, &request.prompt_key).await?;
        let outcome = dossier.transition(request, &self.act(by.user.as_str()))?;
        self.settle(tx, &dossier, outcome).await
    }

    pub async fn rollback(
        &self,
        by: &Principal,
        request: &RollbackRequest,
    ) -> Result<RollbackResult> {
        let mut tx = self.database.write_key(&request.prompt_key).await?;
        let dossier = self.dossier(&mut tx, &request.prompt_key).await?;
        let outcome = self.roll_back(&mut tx, &dossier, request, &self.act(by.user.as_str())).await?;
        Ok(RollbackResult::from(&self.settle(tx, &dossier, outcome).await?))
    }

    /// Records the attempt and queues its notices. The caller settles the outcome.
    pub(crate) async fn roll_back(
        &self,
        tx: &mut Tx,
        dossier: &Dossier,
        request: &RollbackRequest,
        act: &Act,
    ) -> Result<Outcome<Execution>> {
        let outcome = dossier.rollback(request, act);
        rollbacks::put(tx, &outcome.answer).await?;
        self.notify_each(tx, Notice::of_rollback(&outcome.answer)).await?;
        Ok(outcome)
    }

    pub async fn limit_shadow(&self, by: &Principal, request: &ShadowRequest) -> Result<()> {
        let mut tx = self.database.write_key(&request.prompt_key).await?;
        let dossier = self.dossier(&mut tx, &request.prompt_key).await?;
        dossier.version(&request.prompt_version)?;
        let outcome = dossier.limit_shadow(request, &self.act(by.user.as_str()));
        self.settle(
            tx,
            &dossier,
            outcome.map_err(|error| Error::unprocessable("NOT_IN_SHADOW", error))?,
        )
        .await
    }

    pub async fn set_archived(
        &self,
        by: &Principal,
        request: ArchiveRequest,
        archived: bool,
    ) -> Result<Archived> {
        let mut tx = self.database.write_key(&request.prompt_key).await?;
        let dossier = self.dossier(&mut tx, &request.prompt_key).await?;
        let outcome = dossier.set_archived(archived, &request.reason, &self.act(by.user.as_str()));
        self.settle(tx, &dossier, outcome).await?;
        Ok(Archived { prompt_key: request.prompt_key, archived })
    }

    pub async fn review(
        &self,
        by: &Principal,
        execution_key: &str,
        verdict: Verdict,
        reason: &Reason,
    ) -> Result<RollbackResult> {
        if verdict == Verdict::Reject && reason.as_str().is_empty() {
            return Err(Error::invalid("reason: a rejection must say why"));
        }
        let refused = |refusal: Refusal| RollbackResult {
            execution_key: execution_key.to_owned(),
            status: ExecutionStatus::Refused,
            registry_scope: None,
            made_scope: false,
            from_version: None,
            to_version: None,
            conditions: None,
            refusals: vec![refusal],
        };
        let mut tx = self.database.write(execution_key).await?;
        let Some(execution) = rollbacks::get(&mut tx, execution_key).await? else {
            return Ok(refused(Refusal::ExecutionNotFound));
        };
        tx.lock_key(&execution.prompt_key).await?;
        let changes =
            access::store::changes_to(&mut tx, &by.user, execution.prepared_since()).await?;
        let (reviewed, entry) =
            release::review(&execution, verdict, reason, &changes, &self.act(by.user.as_str()));
        if let Ok(reviewed) = &reviewed {
            rollbacks::put(&mut tx, reviewed).await?;
        }
        self.notify_each(&mut tx, Notice::of_entry(&entry)).await?;
        history::append(&mut tx, &self.log_key, &[entry]).await?;
        tx.commit().await?;
        Ok(reviewed.map_or_else(refused, |reviewed| RollbackResult {
            conditions: None,
            ..(&reviewed).into()
        }))
    }

    pub(crate) async fn dossier(&self, tx: &mut Tx, key: &PromptKey) -> Result<Dossier> {
        Ok(Dossier {
            registry: store::registry(tx, key).await?.ok_or_else(|| Error::unknown_key(key))?,
            bundles: bundle::store::all(tx, key).await?,
            measurements: evaluation::store::measurements(tx, key).await?,
            providers: self.providers.names(),
        })
    }

    pub(crate) async fn settle<T>(&self, mut tx: Tx, dossier: &Dossier, outcome: Outcome<T>) -> Result<T> {
        if outcome.registry != dossier.registry {
            store::save(&mut tx, &dossier.registry, &outcome.registry).await?;
        }
        history::append(&mut tx, &self.log_key, &outcome.entries).await?;
        let notices: Vec<_> = outcome.entries.iter().filter_map(Notice::of_entry).collect();
        self.notify_each(&mut tx, notices).await?;
        self.commit_and_publish(tx).await?;
        Ok(outcome.answer)
    }
}

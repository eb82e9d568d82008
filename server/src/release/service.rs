//! The commands. Each takes the key's lock, asks the domain, and commits the change together
//! with its history.

use domain::PromptKey;
use domain::access::Principal;
use domain::input::null_as_default;
use domain::release::{
    Act, Dossier, Execution, Outcome, Reason, Receipt, Registry, RollbackRequest, RollbackResult,
    ShadowRequest, TransitionRequest,
};
use domain::webhook::Notice;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::idempotency::{IdempotencyKey, recall, remember};
use super::{history, proposals, rollbacks, store};
use crate::store::Tx;
use crate::{Error, Result, Services, bundle, evaluation};

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct ArchiveRequest {
    pub prompt_key: PromptKey,
    #[serde(default, deserialize_with = "null_as_default")]
    pub reason: Reason,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Archived {
    pub prompt_key: PromptKey,
    pub archived: bool,
}

impl Services {
    pub async fn transition(&self, by: &Principal, request: &TransitionRequest) -> Result<Receipt> {
        self.transition_once(by, request, &IdempotencyKey::default()).await
    }

    pub(super) async fn transition_once(
        &self,
        by: &Principal,
        request: &TransitionRequest,
        key: &IdempotencyKey,
    ) -> Result<Receipt> {
        let mut tx = self.database.write_key(&request.prompt_key).await?;
        let attempt = key.attempt(by, request, self.now())?;
        if let Some(first) = recall(&mut tx, attempt.as_ref()).await? {
            return self.commit_and_publish(tx).await.map(|()| first);
        }
        let dossier = self.dossier(&mut tx, &request.prompt_key).await?;
        let outcome = dossier.transition(request, &self.act(by.user.as_str()))?;
        remember(&mut tx, attempt.as_ref(), &outcome.answer).await?;
        self.settle(tx, &dossier, outcome).await
    }

    pub async fn rollback(
        &self,
        by: &Principal,
        request: &RollbackRequest,
    ) -> Result<RollbackResult> {
        self.rollback_once(by, request, &IdempotencyKey::default()).await
    }

    pub(super) async fn rollback_once(
        &self,
        by: &Principal,
        request: &RollbackRequest,
        key: &IdempotencyKey,
    ) -> Result<RollbackResult> {
        let mut tx = self.database.write_key(&request.prompt_key).await?;
        let attempt = key.attempt(by, request, self.now())?;
        if let Some(first) = recall(&mut tx, attempt.as_ref()).await? {
            return self.commit_and_publish(tx).await.map(|()| first);
        }
        let dossier = self.dossier(&mut tx, &request.prompt_key).await?;
        let outcome =
            self.roll_back(&mut tx, &dossier, request, &self.act(by.user.as_str())).await?;
        let result = RollbackResult::from(&outcome.answer);
        remember(&mut tx, attempt.as_ref(), &result).await?;
        self.settle(tx, &dossier, outcome).await.map(|_| result)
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

    pub(crate) async fn dossier(&self, tx: &mut Tx, key: &PromptKey) -> Result<Dossier> {
        let registry = store::registry(tx, key).await?.ok_or_else(|| Error::unknown_key(key))?;
        self.dossier_of(tx, registry).await
    }

    pub(super) async fn dossier_of(&self, tx: &mut Tx, registry: Registry) -> Result<Dossier> {
        let key = &registry.key;
        Ok(Dossier {
            bundles: bundle::store::all(tx, key).await?,
            measurements: evaluation::store::measurements(tx, key).await?,
            providers: self.providers.names(),
            proposals: proposals::of_key(tx, key).await?,
            registry,
        })
    }

    pub(crate) async fn settle<T>(
        &self,
        mut tx: Tx,
        dossier: &Dossier,
        outcome: Outcome<T>,
    ) -> Result<T> {
        if outcome.registry != dossier.registry {
            store::save(&mut tx, &dossier.registry, &outcome.registry).await?;
        }
        history::append(&mut tx, &self.log_key, &outcome.entries).await?;
        let notices: Vec<_> = outcome.entries.iter().filter_map(Notice::of_entry).collect();
        self.notify_each(&mut tx, notices).await?;
        self.save_proposals(&mut tx, &outcome.proposals).await?;
        self.commit_and_publish(tx).await?;
        Ok(outcome.answer)
    }
}

//! Transitions, rollbacks and archiving. Each takes the prompt's lock, asks the domain, and commits.

use domain::PromptKey;
use domain::access::{Permission, Principal};
use domain::release::{
    FollowRequest, Precondition, Reason, Receipt, RollbackRequest, RollbackResult, ShadowRequest,
    TransitionRequest,
};
use engine::input::null_as_default;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Releases;
use crate::platform::{Error, Result};
use crate::shared::Seen;
use crate::store::IdempotencyKey;
use crate::store::attempts::{recall, remember};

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

impl Releases {
    pub async fn transition(
        &self,
        by: &Principal,
        request: &TransitionRequest,
        seen: Seen,
        key: IdempotencyKey,
    ) -> Result<Receipt> {
        let (prompt, scope) = (Some(&request.prompt_key), Some(&request.registry_scope));
        match request.dry_run {
            true => by.authorize(Permission::Publish, prompt, None)?,
            false if request.emergency => by.require(Permission::Administer)?,
            false => by.authorize(Permission::Edit, prompt, scope)?,
        }
        self.settings.require_scope(&request.registry_scope)?;
        // A publish token makes no move of any kind, and asks what the gate would say to a releaser.
        let only_asks =
            by.may(Permission::Edit) && by.authorize(Permission::Release, prompt, scope).is_err();
        let mut tx = self.database.write_key(&request.prompt_key).await?;
        let attempt = key.attempt(by, request, self.clock.now())?;
        if let Some(first) = recall(&mut tx, attempt.as_ref()).await? {
            return self.snapshots.commit_and_publish(tx).await.map(|()| first);
        }
        let prompt = self.prompts.load(&mut tx, &request.prompt_key).await?;
        let precondition = Precondition::Release(&request.registry_scope, &request.prompt_version);
        seen.require(&mut tx, &request.prompt_key, precondition).await?;
        let act = self.clock.act(&by.user);
        let outcome =
            if only_asks { prompt.ask(request, &act) } else { prompt.transition(request, &act) }?;
        remember(&mut tx, attempt.as_ref(), &outcome.answer).await?;
        self.prompts.commit(tx, &prompt, outcome).await
    }

    pub async fn rollback(
        &self,
        by: &Principal,
        request: &RollbackRequest,
        seen: Seen,
        key: IdempotencyKey,
    ) -> Result<RollbackResult> {
        by.authorize(
            Permission::Release,
            Some(&request.prompt_key),
            Some(&request.registry_scope),
        )?;
        let mut tx = self.database.write_key(&request.prompt_key).await?;
        let attempt = key.attempt(by, request, self.clock.now())?;
        if let Some(first) = recall(&mut tx, attempt.as_ref()).await? {
            return self.snapshots.commit_and_publish(tx).await.map(|()| first);
        }
        let prompt = self.prompts.load(&mut tx, &request.prompt_key).await?;
        seen.require(&mut tx, &request.prompt_key, Precondition::Serving(&request.registry_scope))
            .await?;
        let outcome =
            self.prompts.roll_back(&mut tx, &prompt, request, &self.clock.act(&by.user)).await?;
        let result = RollbackResult::from(&outcome.answer);
        remember(&mut tx, attempt.as_ref(), &result).await?;
        self.prompts.commit(tx, &prompt, outcome).await.map(|_| result)
    }

    pub async fn limit_shadow(
        &self,
        by: &Principal,
        request: &ShadowRequest,
        seen: Seen,
    ) -> Result<()> {
        by.authorize(
            Permission::Release,
            Some(&request.prompt_key),
            Some(&request.registry_scope),
        )?;
        let mut tx = self.database.write_key(&request.prompt_key).await?;
        let prompt = self.prompts.load(&mut tx, &request.prompt_key).await?;
        prompt.version(&request.prompt_version)?;
        let precondition = Precondition::Release(&request.registry_scope, &request.prompt_version);
        seen.require(&mut tx, &request.prompt_key, precondition).await?;
        let outcome = prompt.limit_shadow(request, &self.clock.act(&by.user));
        let outcome = outcome.map_err(|error| Error::unprocessable("NOT_IN_SHADOW", error))?;
        self.prompts.commit(tx, &prompt, outcome).await
    }

    pub async fn follow(&self, by: &Principal, request: &FollowRequest, seen: Seen) -> Result<()> {
        let (key, scope) = (&request.prompt_key, &request.registry_scope);
        by.authorize(Permission::Release, Some(key), Some(scope))?;
        let mut tx = self.database.write_key(key).await?;
        let prompt = self.prompts.load(&mut tx, key).await?;
        seen.require(&mut tx, key, Precondition::Serving(scope)).await?;
        let outcome = prompt.follow(request, &self.clock.act(&by.user));
        let outcome = outcome.map_err(|error| Error::unprocessable("CANNOT_FOLLOW", error))?;
        self.prompts.commit(tx, &prompt, outcome).await
    }

    pub async fn set_archived(
        &self,
        by: &Principal,
        request: ArchiveRequest,
        archived: bool,
        seen: Seen,
    ) -> Result<Archived> {
        let mut tx = self.database.write_key(&request.prompt_key).await?;
        let prompt = self.prompts.load(&mut tx, &request.prompt_key).await?;
        seen.require(&mut tx, &request.prompt_key, Precondition::Archive).await?;
        let outcome = prompt.set_archived(archived, &request.reason, &self.clock.act(&by.user));
        self.prompts.commit(tx, &prompt, outcome).await?;
        Ok(Archived { prompt_key: request.prompt_key, archived })
    }
}

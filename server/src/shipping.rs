//! `ship`: takes a version's next steps for the person who asked, as far as the gate lets them.
//!
//! It calls the features as that person would, so it can do nothing that they could not.

use std::sync::Arc;

use domain::access::{Permission, Principal};
use domain::evaluation::{EvaluationRequest, RunStatus};
use domain::language::Phrase;
use domain::release::ShipmentStatus::*;
use domain::release::{NextStep, PromptState, ShipRequest, Shipment, VersionQuery};
use domain::{PromptKey, Timestamp};

use crate::features::evaluation::Evaluations;
use crate::features::release::Releases;
use crate::platform::{Clock, Error, Result, Settings};
use crate::shared::{Prompts, Seen};
use crate::store::{self, Database};

/// A suite that keeps changing must not have the model called without end.
const MOST_RUNS: usize = 3;

pub struct Shipping {
    pub(crate) settings: Arc<Settings>,
    pub(crate) database: Database,
    pub(crate) clock: Clock,
    pub(crate) prompts: Arc<Prompts>,
    pub(crate) evaluations: Arc<Evaluations>,
    pub(crate) releases: Arc<Releases>,
}

impl Shipping {
    /// Takes the steps that need no waiting. Asked again, it carries on from where the version is.
    pub async fn ship(&self, by: &Principal, request: ShipRequest) -> Result<Shipment> {
        let release = release_of(&request);
        by.authorize(Permission::Edit, Some(&release.prompt_key), Some(&release.registry_scope))?;
        self.settings.require_scope(&release.registry_scope)?;
        if request.rationale.as_str().is_empty() {
            return Err(Error::invalid("rationale: say why this is shipped"));
        }
        let mut tx = self.database.write_key(&release.prompt_key).await?;
        let prompt = self.prompts.load(&mut tx, &release.prompt_key).await?;
        prompt.version(&release.prompt_version)?;
        let turn = store::shipments::get(&mut tx, &release).await?.map_or(0, |(turn, _)| turn);
        let shipment = Shipment::new(request, by.user.clone(), &prompt, self.clock.now());
        store::shipments::put(&mut tx, turn, &shipment).await?;
        tx.commit().await?;
        self.advance(turn + 1, shipment).await?;
        self.shipment(by, &release).await
    }

    pub async fn shipment(&self, by: &Principal, release: &VersionQuery) -> Result<Shipment> {
        by.require_sight(&release.prompt_key)?;
        let found = store::shipments::get(&mut self.database.read().await?, release).await?;
        let none =
            || Error::not_found("NOT_SHIPPED", "nobody has shipped this version in this scope");
        found.map(|(_, shipment)| shipment).ok_or_else(none)
    }

    pub async fn shipments(
        &self,
        by: &Principal,
        key: Option<&PromptKey>,
        since: Option<Timestamp>,
    ) -> Result<Vec<Shipment>> {
        by.authorize(Permission::Follow, key, None)?;
        let reach = by.reach(Permission::Follow);
        store::shipments::latest(&mut self.database.read().await?, key, since, &reach).await
    }

    /// One round. Every node runs it: a move names the state that it was decided on, and so acts once.
    pub async fn advance_shipments(&self) -> Result<()> {
        let running = store::shipments::running(&mut self.database.read().await?).await?;
        let mut result = Ok(());
        for (turn, shipment) in running {
            result = result.and(self.advance(turn, shipment).await);
        }
        result
    }

    async fn advance(&self, turn: i64, before: Shipment) -> Result<()> {
        let mut shipment = before.clone();
        let outcome = loop {
            match self.step(&mut shipment).await {
                Ok(true) => {}
                // The next round decides afresh.
                Err(error) if error.code == "STATE_CHANGED" => break Ok(()),
                Err(error) if error.status.is_client_error() => {
                    shipment.stands(Stopped, error.message);
                    break Ok(());
                }
                other => break other.map(drop),
            }
        };
        if shipment != before {
            let mut tx = self.database.write_key(&shipment.request.prompt_key).await?;
            store::shipments::put(&mut tx, turn, &shipment).await?;
            tx.commit().await?;
        }
        outcome
    }

    /// True if another step can follow at once.
    async fn step(&self, shipment: &mut Shipment) -> Result<bool> {
        let request = shipment.request.clone();
        let mut tx = self.database.read().await?;
        let seen = Seen(Some(store::history::last_id(&mut tx, &request.prompt_key).await?));
        let prompt = self.prompts.load(&mut tx, &request.prompt_key).await?;
        let account = store::accounts::user(&mut tx, &shipment.actor).await?;
        drop(tx);
        shipment.catch_up(&prompt);
        if !shipment.is_running() {
            return Ok(false);
        }
        let gone = || {
            Error::forbidden("FORBIDDEN", format!("the account of {} is disabled", shipment.actor))
        };
        let (user, _) = account.filter(|(user, _)| user.is_active()).ok_or_else(gone)?;
        let by = Principal::of(user, None);

        let step = prompt.next_step(
            &request.registry_scope,
            &request.prompt_version,
            request.share(&prompt),
        )?;
        let words = step.describe();
        match step {
            NextStep::Nothing => shipment.stands(Shipped, words),
            NextStep::Evaluate => self.evaluate(&by, &prompt, shipment).await?,
            NextStep::AwaitPairs(_) => shipment.stands(Shadowing, words),
            NextStep::AwaitApproval(key) => {
                shipment.execution_key = Some(key);
                shipment.stands(AwaitingApproval, words);
            }
            NextStep::Blocked(blockers) => {
                shipment.blockers = blockers;
                shipment.stands(Stopped, words);
            }
            NextStep::Move(target) => {
                let asked = request.transition(target);
                let receipt =
                    self.releases.transition(&by, &asked, seen, Default::default()).await?;
                if receipt.applied || receipt.execution_key.is_some() {
                    return Ok(true);
                }
                shipment.stands(Stopped, NextStep::Blocked(receipt.blockers.clone()).describe());
                shipment.blockers = receipt.blockers;
            }
        }
        Ok(false)
    }

    async fn evaluate(
        &self,
        by: &Principal,
        prompt: &PromptState,
        shipment: &mut Shipment,
    ) -> Result<()> {
        if let Some(id) = shipment.evaluations.last() {
            let run = self.evaluations.evaluation(by, id).await?;
            // It may have ended since the prompt was read.
            let is_read = prompt
                .measurements
                .evaluations
                .iter()
                .any(|it| it.evaluation_id == *id && it.status != RunStatus::Running);
            match run.evaluation.status {
                RunStatus::Running => return Ok(()),
                RunStatus::Finished if !is_read => return Ok(()),
                RunStatus::Finished if shipment.evaluations.len() < MOST_RUNS => {}
                _ => {
                    shipment.stands(Stopped, run.caveat().unwrap_or_else(|| run.verdict()));
                    return Ok(());
                }
            }
        }
        let VersionQuery { registry_scope, prompt_key, prompt_version } =
            release_of(&shipment.request);
        let asked = EvaluationRequest {
            registry_scope,
            prompt_key,
            prompt_version,
            repeats: Default::default(),
        };
        let run = self.evaluations.evaluate(by, &asked).await?;
        shipment.evaluations.push(run.evaluation.evaluation_id);
        shipment.stands(Evaluating, Phrase::default());
        Ok(())
    }
}

fn release_of(request: &ShipRequest) -> VersionQuery {
    let ShipRequest { registry_scope, prompt_key, prompt_version, .. } = request.clone();
    VersionQuery { registry_scope, prompt_key, prompt_version }
}

use clap::Args;
use domain::release::{GateState, Reason, Receipt, TransitionRequest};
use domain::{PromptKey, Version};
use engine::registry::{Assign, Share, State};
use server::features::release::{ArchiveRequest, Archived};

use super::InScope;
use crate::client::RELEASES;
use crate::failure::{Exit, Failure, Result};
use crate::options::Options;
use crate::output::{self, say};

#[derive(Args)]
pub struct ReleaseArgs {
    /// The prompt
    key: PromptKey,
    /// Its version
    version: Version,
    /// SHADOW, CANARY, ACTIVE, AVAILABLE, DEPRECATED or RETIRED, or an older name for one
    #[arg(long, value_name = "STATE")]
    to: State,
    /// The canary's share of the traffic. The guard watches it there
    #[arg(long, value_name = "N")]
    percent: Option<Share>,
    /// Have the guard also grow the canary, in the policy's steps
    #[arg(long)]
    guard: bool,
    /// Have the guard stop growing the canary, and only watch it
    #[arg(long, conflicts_with = "guard")]
    hold: bool,
    /// Run the canary unwatched
    #[arg(long, conflicts_with_all = ["guard", "hold"])]
    no_guard: bool,
    /// What the guard draws into an arm: per-requester or, with few of those, per-session or per-request
    #[arg(long, value_name = "HOW")]
    assign: Option<Assign>,
    /// Narrow the canary to these tenants; an empty list widens it again
    #[arg(long, value_name = "A,B")]
    tenants: Option<String>,
    /// Narrow the canary to these path prefixes or resource ids
    #[arg(long, value_name = "A,B")]
    resource_families: Option<String>,
    /// Why; kept in the history
    #[arg(short, long, value_name = "TEXT", value_parser = super::message, required_unless_present = "dry_run")]
    message: Option<Reason>,
    /// If the gate blocks it, ask a second admin to waive the blockers for this hash
    #[arg(long)]
    waive: bool,
    /// Waive the blockers and any second approver now; another admin reviews it afterwards
    #[arg(long)]
    emergency: bool,
    /// Ask the gate, and change nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    scope: InScope,
}

impl ReleaseArgs {
    pub async fn run(self, options: &Options) -> Result {
        if self.to == State::Canary && self.percent.is_none() && !self.guard && !self.hold {
            return Err(Failure::bad_input(
                "say how much of the traffic the canary gets, such as --percent 10, or use --guard",
            ));
        }
        let request = TransitionRequest {
            registry_scope: self.scope.registry_scope,
            rationale: self.message.unwrap_or_default(),
            canary_percent: self.percent,
            guard: (self.guard || self.no_guard).then_some(self.guard),
            hold: self.hold,
            assign: self.assign,
            canary_tenants: self.tenants.as_deref().map(Into::into),
            canary_resource_families: self.resource_families.as_deref().map(Into::into),
            waive: self.waive,
            emergency: self.emergency,
            dry_run: self.dry_run,
            ..TransitionRequest::new(self.key, self.version, self.to)
        };
        let client = options.client()?;
        let answer = client.post(&format!("{RELEASES}/transition"), &request).await?;
        let receipt = answer.print(options, describe);
        if receipt.applied
            && self.to == State::Active
            && request.registry_scope.is_global()
            && !options.json
        {
            super::follow::name_scopes_apart(&client, &request.prompt_key).await;
        }
        if let Some(key) = receipt.execution_key.filter(|_| receipt.applied && !options.json) {
            say!("Another admin reviews this with `promptgate approve {key}`.");
        }
        Ok(Exit::done_if(receipt.blockers.is_empty()))
    }
}

pub(super) fn describe(receipt: &Receipt) {
    let (key, version) = (&receipt.prompt_key, &receipt.prompt_version);
    let (from, to) = (receipt.previous_release_status, receipt.target_release_status);
    let share: String = receipt.canary.iter().map(|canary| format!(" {canary}")).collect();
    let outcome = match (receipt.blockers.is_empty(), receipt.dry_run) {
        (true, false) => "Applied",
        (true, true) => "Would be applied",
        (false, false) if receipt.gate_state == GateState::AwaitingApproval => "Waiting",
        (false, true) if receipt.gate_state == GateState::AwaitingApproval => "Would wait",
        (false, false) => "Blocked",
        (false, true) => "Would be blocked",
    };
    let Receipt { registry_scope: scope, gate_state, .. } = receipt;
    say!("{outcome}: {key} {version} {from} → {to}{share} in {scope} ({gate_state})");
    for blocker in &receipt.blockers {
        say!("  {}\n    {}", blocker.code, blocker.remedy);
    }
    match receipt.canary.as_ref().filter(|_| receipt.applied).map(|canary| &canary.guard) {
        Some(Some(plan)) if plan.holds => {
            say!("The guard watches it. Follow it with `promptgate rollout {key}`.")
        }
        Some(Some(plan)) => say!(
            "Its steps are {}. Follow it with `promptgate rollout {key}`.",
            plan.listed_steps()
        ),
        Some(None) => output::warning("nothing watches this canary"),
        None => {}
    }
    if to.serves() && receipt.blockers.is_empty() {
        say!("It rests on {}.", receipt.rested_on);
    }
    receipt.render_only.iter().filter(|_| receipt.blockers.is_empty()).for_each(output::warning);
    for code in &receipt.waived {
        say!("  {code} is waived");
    }
    if let Some(old) = receipt.superseded.as_ref().filter(|_| receipt.applied) {
        say!("{old} is DEPRECATED, and kept to roll back to.");
        for scope in &receipt.held_back {
            say!("{scope} had stopped {version}, and so keeps {old}.");
        }
    }
}

#[derive(Args)]
pub struct Archive {
    /// The prompt
    key: PromptKey,
    /// Why; kept in the history
    #[arg(short, long, value_name = "TEXT", value_parser = super::message)]
    message: Reason,
}

impl Archive {
    pub async fn run(self, route: &str, options: &Options) -> Result {
        let request = ArchiveRequest { prompt_key: self.key, reason: self.message };
        let answer = options.client()?.post(&format!("{RELEASES}/{route}"), &request).await?;
        answer.print(options, |Archived { prompt_key, archived }: &Archived| {
            let state = if *archived {
                "is archived, and its requests are refused"
            } else {
                "serves again"
            };
            say!("{prompt_key} {state}.");
        });
        Ok(Exit::Done)
    }
}

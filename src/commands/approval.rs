//! The approval queue: listing it, and giving a verdict.

use clap::Args;
use domain::Version;
use domain::release::{ExecutionStatus, Proposal, ProposalResult, Reason, ReviewVerdict};
use engine::bundle::{Run, TextChange};
use serde::Deserialize;
use serde_json::json;
use server::features::release::{Briefing, Reviewed, Waiting};

use super::{release, rollback};
use crate::client::RELEASES;
use crate::failure::{Exit, Result};
use crate::options::Options;
use crate::output::{self, say};

#[derive(Args)]
pub struct Approvals {
    /// Show this move's change, its evaluation and its pairs
    #[arg(value_parser = execution_key)]
    execution_key: Option<String>,
}

#[derive(Deserialize)]
struct Queue {
    approvals: Vec<Waiting>,
}

impl Approvals {
    pub async fn run(self, options: &Options) -> Result {
        let client = options.client()?;
        if let Some(key) = self.execution_key {
            client
                .get(&format!("{RELEASES}/approvals/{key}"), &())
                .await?
                .print(options, describe_briefing);
            return Ok(Exit::Done);
        }
        client.get(&format!("{RELEASES}/approvals"), &()).await?.print(options, |queue: &Queue| {
            if queue.approvals.is_empty() {
                output::line("Nothing is waiting.");
            }
            queue.approvals.iter().for_each(describe_item);
        });
        Ok(Exit::Done)
    }
}

fn describe_briefing(briefing: &Briefing) {
    let marked = |run: &Run| match run {
        Run::Kept(text) => text.clone(),
        Run::Removed(text) => format!("[-{text}-]"),
        Run::Added(text) => format!("{{+{text}+}}"),
    };
    for TextChange { name, runs } in &briefing.texts {
        say!("{name}:");
        runs.iter().map(marked).collect::<String>().lines().for_each(|line| say!("  {line}"));
    }
    for element in briefing.elements.iter().filter(|element| element.changed) {
        say!("Changed: {} {}", element.id, element.id.title());
    }
    let verdict = briefing.evidence.as_ref().map(|evidence| evidence.verdict());
    say!("Evaluation: {}", verdict.as_deref().unwrap_or("none counts"));
    say!("On traffic: {}", briefing.rested_on);
    briefing.pairs.iter().for_each(|pairs| say!("  {}", pairs.tally()));
}

/// Nothing is cut short: a reviewer must see all that they agree to.
fn describe_item(item: &Waiting) {
    let (key, what, actor, reason, details) = match item {
        Waiting::EmergencyStop(stop) => {
            let version = stop.from_version.as_ref().map_or("", Version::as_str);
            let what =
                format!("{}: the stop of {version} in {}", stop.prompt_key, stop.registry_scope);
            (&stop.execution_key, what, &stop.actor, stop.reason.as_str(), Vec::new())
        }
        Waiting::Proposal(it) => {
            let what = format!("{}: {}", it.prompt_key, it.describe());
            (&it.execution_key, what, &it.actor, it.reason.as_str(), details(it))
        }
    };
    say!("{key}\n  {what}");
    for detail in details {
        say!("  {detail}");
    }
    let reason = reason.replace('\n', " ");
    say!("  by {actor} at {}: {reason}", item.since().readable());
}

fn details(proposal: &Proposal) -> Vec<String> {
    let Some(movement) = proposal.movement() else { return Vec::new() };
    let (hash, scope) = (movement.bundle_hash.short(), &movement.transition.registry_scope);
    let waived = movement.waived.iter().map(|blocker| format!("waives {blocker}"));
    let place = format!("hash {hash} in {scope}");
    let reach = movement.reach().map(String::from);
    std::iter::once(place)
        .chain(movement.narrowing().map(String::from))
        .chain(waived)
        .chain(reach)
        .collect()
}

#[derive(Args)]
pub struct ReviewArgs {
    /// The APR-... or RBX-... key, as `promptgate approvals` lists it
    #[arg(value_parser = execution_key)]
    execution_key: String,
    /// Why; a rejection needs it
    #[arg(short, long, value_name = "TEXT", value_parser = super::message)]
    message: Option<Reason>,
}

impl ReviewArgs {
    pub async fn run(self, verdict: ReviewVerdict, options: &Options) -> Result {
        let key = &self.execution_key;
        let route = if verdict == ReviewVerdict::Approve { "approve" } else { "reject" };
        let (path, body) =
            (format!("{RELEASES}/approvals/{key}/{route}"), json!({ "reason": self.message }));
        let answer = options.client()?.post(&path, &body).await?;
        let reviewed = answer.print(options, |reviewed: &Reviewed| match reviewed {
            Reviewed::Proposal(result) => describe_verdict(result),
            Reviewed::Stop(result) => rollback::describe(result),
        });
        Ok(Exit::done_if(reviewed.reasons().is_empty()))
    }
}

fn describe_verdict(result: &ProposalResult) {
    let ProposalResult { status, execution_key, proposal, .. } = result;
    say!("{status} {} ({execution_key})", proposal.describe());
    for refusal in &result.refusals {
        say!("  {refusal}\n    {}", refusal.explanation());
    }
    result.receipt.iter().for_each(release::describe);
    if *status == ExecutionStatus::Rejected && proposal.is_emergency() {
        output::line("No traffic has moved. To take the version out, use `promptgate rollback`.");
    }
}

/// It becomes part of a URL.
fn execution_key(text: &str) -> Result<String, String> {
    let key = text.trim();
    if key.is_empty() || !key.chars().all(|c| c.is_ascii_alphanumeric() || c == '-') {
        return Err(
            "this is not an execution key, which looks like APR-1f0c... or RBX-1f0c...".to_owned()
        );
    }
    Ok(key.to_owned())
}

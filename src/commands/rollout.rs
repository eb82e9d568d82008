use clap::Args;
use domain::rollout::{Arm, RolloutReport};
use domain::{PromptKey, Scope, Version};
use server::features::rollout::RolloutList;
use server::store::RolloutsQuery;

use crate::failure::{Exit, Result};
use crate::options::Options;
use crate::output::{self, say};

#[derive(Args)]
pub struct RolloutArgs {
    /// Only this prompt
    key: Option<PromptKey>,
    /// Only this version
    version: Option<Version>,
    /// Only this environment or tenant
    #[arg(long, value_name = "SCOPE")]
    registry_scope: Option<Scope>,
}

impl RolloutArgs {
    pub async fn run(self, options: &Options) -> Result {
        let query = RolloutsQuery {
            registry_scope: self.registry_scope,
            prompt_key: self.key,
            prompt_version: self.version,
        };
        let answer = options.client()?.get("/rollouts", &query).await?;
        answer.print(options, |RolloutList { rollouts }: &RolloutList| {
            // All that run or, with none, the one that started last.
            let running = rollouts.iter().filter(|report| report.rollout.ending.is_none()).count();
            rollouts.iter().take(running.max(1)).for_each(describe);
            if rollouts.is_empty() {
                output::line("No rollout yet. Start one with `release --to CANARY`.");
            }
        });
        Ok(Exit::Done)
    }
}

fn describe(RolloutReport { status, explanation, rollout, .. }: &RolloutReport) {
    let (key, version) = (&rollout.prompt_key, &rollout.prompt_version);
    let (scope, share) = (&rollout.registry_scope, rollout.step().share);
    say!("{}: {key} {version} at {share} in {scope}", status.label());
    output::line(explanation);
    for reason in rollout.blocked.iter().flat_map(|blocked| &blocked.reasons) {
        say!("  {reason}");
    }
    let failed = |arm: &Arm| format!("{} of {}", arm.failed_samples, arm.samples);
    let rows = rollout.steps.iter().map(|step| {
        let began = step.began_at.map_or("-".to_owned(), |at| at.readable());
        [step.share.to_string(), began, failed(&step.canary), failed(&step.live)]
    });
    output::table(["STEP", "BEGAN", "CANARY FAILED", "LIVE FAILED"], rows);
}

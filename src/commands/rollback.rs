use clap::Args;
use domain::release::{ExecutionStatus, Reason, RollbackRequest, RollbackResult};
use domain::{PromptKey, Version};

use super::InScope;
use crate::client::RELEASES;
use crate::failure::{Exit, Result};
use crate::options::Options;
use crate::output::{self, say};

#[derive(Args)]
pub struct Rollback {
    /// The prompt
    key: PromptKey,
    /// The version to leave [default: the canary, or else the ACTIVE one]
    #[arg(long, value_name = "VERSION")]
    from: Option<Version>,
    /// The version to restore [default: the ACTIVE one, or else the one before it]
    #[arg(long, value_name = "VERSION")]
    to: Option<Version>,
    /// Ask a second admin to review it afterwards
    #[arg(long)]
    emergency: bool,
    /// Why; kept in the history
    #[arg(short, long, value_name = "TEXT", value_parser = super::message)]
    message: Reason,
    #[command(flatten)]
    scope: InScope,
}

impl Rollback {
    pub async fn run(self, options: &Options) -> Result {
        let request = RollbackRequest {
            registry_scope: self.scope.registry_scope,
            prompt_key: self.key,
            from_version: self.from,
            to_version: self.to,
            reason: self.message,
            emergency: self.emergency,
        };
        let client = options.client()?;
        let answer = client.post(&format!("{RELEASES}/rollback"), &request).await?;
        let is_done = answer.print(options, describe).refusals.is_empty();
        if is_done && request.registry_scope.is_global() && !options.json {
            super::follow::name_scopes_apart(&client, &request.prompt_key).await;
        }
        Ok(Exit::done_if(is_done))
    }
}

pub(super) fn describe(result: &RollbackResult) {
    let route = result.from_version.as_ref().zip(result.to_version.as_ref());
    let route = route.map_or_else(String::new, |(from, to)| format!(" {from} → {to}"));
    let scope = result.registry_scope.as_ref().filter(|scope| !scope.is_global());
    let place = scope.map_or_else(String::new, |scope| format!(" in {scope}"));
    say!("{}{route}{place} ({})", result.status, result.execution_key);
    for refusal in &result.refusals {
        say!("  {refusal}\n    {}", refusal.explanation());
    }
    if result.status == ExecutionStatus::AwaitingApproval {
        output::line(
            "The traffic has moved. Another admin reviews this with `promptgate approve` or in the console.",
        );
    }
}

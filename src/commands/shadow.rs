use clap::Args;
use domain::release::{Reason, ShadowRequest, VersionQuery};
use domain::{PromptKey, Version};
use engine::registry::Share;
use server::gateway::ShadowStatus;

use super::InScope;
use crate::client::{ApiAnswer, RELEASES};
use crate::failure::{Exit, Result};
use crate::options::Options;
use crate::output::say;

#[derive(Args)]
pub struct Shadow {
    /// The prompt
    key: PromptKey,
    /// Its version
    version: Version,
    /// Set the share of the requests that are copied
    #[arg(long, value_name = "N")]
    percent: Option<Share>,
    /// Set the most model calls in a UTC day
    #[arg(long, value_name = "N")]
    daily_cap: Option<u32>,
    /// Why; kept in the history
    #[arg(short, long, value_name = "TEXT")]
    message: Option<Reason>,
    #[command(flatten)]
    scope: InScope,
}

impl Shadow {
    pub async fn run(self, options: &Options) -> Result {
        let (client, path) = (options.client()?, format!("{RELEASES}/shadow"));
        let release = VersionQuery {
            registry_scope: self.scope.registry_scope,
            prompt_key: self.key,
            prompt_version: self.version,
        };
        let mut answer: ApiAnswer<ShadowStatus> = client.get(&path, &release).await?;
        if self.percent.is_some() || self.daily_cap.is_some() {
            let request = ShadowRequest {
                registry_scope: release.registry_scope,
                prompt_key: release.prompt_key,
                prompt_version: release.prompt_version,
                sample_percent: self.percent.or(answer.value.own.sample_percent),
                daily_call_cap: self.daily_cap.or(answer.value.own.daily_call_cap),
                reason: self.message.unwrap_or_default(),
            };
            answer = client.post(&path, &request).await?;
        }
        answer.print(options, |status| {
            let ShadowStatus { sample_percent, daily_call_cap: cap, calls_today, .. } = status;
            let ShadowStatus { sampled, run, skipped, capped, failed, .. } = status;
            say!("{sample_percent} of the requests; {calls_today} of {cap} calls made today");
            say!(
                "{sampled} sampled: {run} run, {skipped} skipped, {capped} capped, {failed} failed"
            );
        });
        Ok(Exit::Done)
    }
}

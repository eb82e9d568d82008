//! From production to test: a sealed request as a case, and a period's requests replayed.

use clap::Args;
use domain::evaluation::RunStatus;
use domain::push::PushedSuite;
use domain::{PromptKey, Timestamp, Version};
use indicatif::ProgressBar;
use serde::Deserialize;
use server::features::evaluation::{self, CaseFromPackage, ReplayRequest};
use server::store::ComparisonQuery;

use super::InScope;
use super::evaluation::poll;
use crate::client::{ApiAnswer, Client, RELEASES};
use crate::failure::{Exit, Failure, Result};
use crate::options::Options;
use crate::output::{self, say};

#[derive(Args)]
pub struct AddCase {
    /// The package's id
    package: String,
    /// The right decision [default: the one that was given]
    #[arg(long, value_name = "TEXT")]
    expected: Option<String>,
    /// The scenario family [default: QUALITY]
    #[arg(long, value_name = "NAME")]
    family: Option<String>,
    /// Count it like any case; otherwise no candidate may lose it once the live version passes it
    #[arg(long)]
    may_lose: bool,
}

impl AddCase {
    pub async fn run(self, options: &Options) -> Result {
        let Self { package, expected, family, may_lose } = self;
        if package.is_empty() || !package.chars().all(|c| c.is_ascii_alphanumeric() || c == '-') {
            return Err(Failure::bad_input("expected a package's id, which starts with PKG-"));
        }
        let (family, must_hold) = (family.map(Into::into), may_lose.then_some(false));
        let asked =
            CaseFromPackage { expected, expect: None, family, must_hold, in_substance: false };
        let path = format!("/evidence/packages/{package}/case");
        let answer = options.client()?.post(&path, &asked).await?;
        answer.print(options, |PushedSuite { prompt_key: key, case_count, cases, .. }| {
            say!(
                "The suite of {key} is {cases}, with {case_count} cases. \
                 `promptgate pull` fetches it."
            );
        });
        Ok(Exit::Done)
    }
}

#[derive(Args)]
pub struct ReplayArgs {
    /// The prompt
    key: PromptKey,
    /// Its version
    version: Version,
    /// The version whose sealed decisions are replayed [default: the live one]
    #[arg(long, value_name = "VERSION")]
    base: Option<Version>,
    /// The period's start, such as 2026-10-17T09:30:00Z [default: 7 days before its end]
    #[arg(long, value_name = "TIME")]
    from: Option<Timestamp>,
    /// The period's end [default: now]
    #[arg(long, value_name = "TIME")]
    to: Option<Timestamp>,
    /// The most requests to replay, newest first
    #[arg(long, value_name = "N", default_value_t = evaluation::DEFAULT_REPLAYED)]
    limit: usize,
    #[command(flatten)]
    scope: InScope,
}

impl ReplayArgs {
    pub async fn run(self, options: &Options) -> Result {
        let client = options.client()?;
        let request = ReplayRequest {
            registry_scope: self.scope.registry_scope,
            prompt_key: self.key,
            candidate: self.version,
            base: self.base,
            from: self.from,
            to: self.to,
            limit: Some(self.limit),
        };
        let mut answer: ApiAnswer<server::store::Replay> =
            client.post("/replays", &request).await?;
        let path = format!("/replays/{}", answer.value.replay_id);
        let progress = ProgressBar::new(answer.value.packages as u64);
        while answer.value.status == RunStatus::Running {
            answer = poll(&client, &path).await?;
            progress.set_position(answer.value.done() as u64);
        }
        progress.finish_and_clear();

        let replay = answer.print(options, |replay| {
            let server::store::Replay { status, answered, skipped, failed, .. } = replay;
            say!("{status}: {answered} answered, {skipped} skipped, {failed} failed");
            replay.fault.iter().for_each(output::warning);
        });
        if !options.json {
            describe_pairs(&client, &replay).await?;
        }
        Ok(Exit::done_if(replay.status == RunStatus::Finished && replay.answered > 0))
    }
}

async fn describe_pairs(client: &Client, replay: &server::store::Replay) -> Result<()> {
    #[derive(Deserialize)]
    struct Compared {
        cases: Pairs,
    }
    #[derive(Deserialize)]
    struct Pairs {
        paired: usize,
        changed: usize,
    }
    let query = ComparisonQuery {
        registry_scope: replay.registry_scope.clone(),
        prompt_key: replay.prompt_key.clone(),
        base: replay.base.clone(),
        candidate: replay.candidate.clone(),
        from: Some(replay.from),
        to: Some(replay.to),
    };
    let compared: Compared = client.get(&format!("{RELEASES}/compare"), &query).await?.value;
    let (Pairs { paired, changed }, ComparisonQuery { base, candidate, .. }) =
        (compared.cases, query);
    say!(
        "{candidate} decides {changed} of {paired} requests otherwise than {base}. \
         The console's comparison lists them."
    );
    Ok(())
}

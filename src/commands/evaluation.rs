use std::time::Duration;

use clap::Args;
use domain::evaluation::{
    Evaluation, EvaluationReport, EvaluationRequest, Grade, RunStatus, TevvState,
};
use domain::text::excerpt;
use domain::{PromptKey, Version};
use indicatif::ProgressBar;
use server::evaluation::{CasePage, CasesQuery};

use super::InScope;
use crate::cli::Options;
use crate::client::{Answer, Client};
use crate::failure::{Exit, Result};
use crate::output;

const POLL_INTERVAL: Duration = Duration::from_millis(200);
const SHOWN_CASES: usize = 10;

#[derive(Args)]
pub struct Eval {
    key: PromptKey,
    version: Version,
    #[command(flatten)]
    scope: InScope,
}

impl Eval {
    pub async fn run(self, options: &Options) -> Result {
        let client = Client::from_environment(options)?;
        let request = EvaluationRequest {
            registry_scope: self.scope.registry_scope,
            prompt_key: self.key,
            prompt_version: self.version,
        };
        let mut answer: Answer<EvaluationReport> = client.post("/evaluations", &request).await?;
        let path = format!("/evaluations/{}", answer.value.evaluation.evaluation_id);

        let progress = ProgressBar::new(answer.value.evaluation.case_count as u64);
        while answer.value.evaluation.status == RunStatus::Running {
            tokio::time::sleep(POLL_INTERVAL).await;
            answer = client.get(&path, &()).await?;
            progress.set_position(answer.value.evaluation.cases_done as u64);
        }
        progress.finish_and_clear();

        if !options.json {
            describe_misses(&client, &path).await?;
        }
        Ok(Exit::done_if(answer.print(options, describe).passed))
    }
}

/// Names the first cases that got no answer, then the first that got a wrong one.
async fn describe_misses(client: &Client, path: &str) -> Result<()> {
    let mut misses = Vec::new();
    for page in 0.. {
        let cases: CasePage = client
            .get(&format!("{path}/cases"), &CasesQuery { page, size: Some(1000) })
            .await?
            .value;
        misses.extend(
            cases.rows.into_iter().filter(|result| result.candidate.grade != Grade::Passed),
        );
        if (page + 1) * cases.size >= cases.total {
            break;
        }
    }
    misses.sort_by_key(|result| result.candidate.grade != Grade::Error);
    for result in misses.iter().take(SHOWN_CASES) {
        let (number, reason) =
            (result.number, result.candidate.reason.as_deref().unwrap_or_default());
        match &result.candidate.answer {
            Some(answer) => {
                output::line(format_args!("case {number}: {reason}, got {:?}", excerpt(answer, 60)))
            }
            None => output::line(format_args!("case {number}: no answer: {reason}")),
        }
    }
    if misses.len() > SHOWN_CASES {
        output::line(format_args!(
            "and {} more, which the console lists",
            misses.len() - SHOWN_CASES
        ));
    }
    Ok(())
}

fn describe(report: &EvaluationReport) {
    let Evaluation { prompt_key: key, candidate, live, model, fault, .. } = &report.evaluation;
    let Some(evidence) = &report.evidence else {
        return output::line(format_args!(
            "INCOMPLETE: {}. This run passes no gate.",
            fault.as_deref().unwrap_or_default()
        ));
    };
    let summary = &evidence.summary;
    output::line(format_args!("Answered by {model}"));
    output::line(format_args!(
        "{key} {}: {}, p95 {} ms",
        candidate.prompt_version, summary.quality, summary.p95_latency_ms
    ));
    if let Some((live, comparison)) = live.as_ref().zip(summary.live) {
        let (wins, losses) = (comparison.wins, comparison.losses);
        output::line(format_args!(
            "live {}: {}; {wins} cases won and {losses} lost against it",
            live.prompt_version, comparison.quality
        ));
    }
    if summary.injection.answered() + summary.injection.errors > 0 {
        output::line(format_args!("prompt injection: {}", summary.injection));
    }
    match evidence.tevv_gate_state {
        TevvState::ReadyForProduction => output::line("PASSED"),
        _ if !evidence.shortfalls.is_empty() => {
            output::line(format_args!("FAILED: {}", evidence.shortfalls.join("; ")))
        }
        state => output::line(format_args!("FAILED: {}", state.explanation())),
    }
}

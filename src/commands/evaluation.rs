use std::path::PathBuf;
use std::time::Duration;

use backon::{ConstantBuilder, Retryable as _};
use clap::Args;
use domain::evaluation::{
    CaseResult, EvaluationReport, EvaluationRequest, Grade, Repeats, ReportFormat, RunStatus,
    Shift, SuiteUpload, WorkingTreeRequest,
};
use domain::{InputError, PromptKey, Version};
use engine::bundle::{Registered, Upload};
use engine::freeze::FreezeNote;
use engine::text::excerpt;
use indicatif::ProgressBar;
use serde::Deserialize;
use server::Clock;
use server::features::evaluation::{CasePage, CasesQuery, ExportQuery};
use server::store::{CaseFilter, EvaluationsQuery};

use super::InScope;
use super::bundle::FreezeInputs;
use crate::client::{ApiAnswer, Client};
use crate::failure::{Exit, Failure, Result};
use crate::options::Options;
use crate::output::{self, say};

pub(super) const POLL_INTERVAL: Duration = Duration::from_millis(200);
/// How many polls in a row may fail. A run outlives a restart, so its watcher does too.
const PATIENCE: usize = 300;
const SHOWN_CASES: usize = 10;

#[derive(Args)]
pub struct Eval {
    /// The prompt
    key: PromptKey,
    /// Its version
    #[arg(required_unless_present = "working_tree")]
    version: Option<Version>,
    /// Evaluate the files as they are, on the suite as it is here; nothing on the server changes
    #[arg(long, conflicts_with_all = ["version", "cancel"])]
    working_tree: bool,
    /// Ask each case this often, for a noisy model [default: as the policy says]
    #[arg(long, value_name = "N")]
    repeats: Option<Repeats>,
    /// Cancel this version's run, and start none
    #[arg(long, conflicts_with_all = ["repeats", "junit", "markdown", "csv"])]
    cancel: bool,
    #[command(flatten)]
    files: ReportFiles,
    #[command(flatten)]
    scope: InScope,
}

#[derive(Args)]
pub(super) struct ReportFiles {
    /// Write the result as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Write a summary in Markdown, for a pull request
    #[arg(long, value_name = "FILE")]
    markdown: Option<PathBuf>,
    /// Write every case and both answers as CSV
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
}

impl Eval {
    pub async fn run(self, options: &Options) -> Result {
        let client = options.client()?;
        if let Some(version) = self.version.as_ref().filter(|_| self.cancel) {
            return cancel(&client, options, &self.key, version).await;
        }
        self.files.check()?;
        let (registry_scope, repeats) =
            (self.scope.registry_scope, self.repeats.unwrap_or_default());
        let mut answer: ApiAnswer<EvaluationReport> = match self.version {
            Some(prompt_version) => {
                let request = EvaluationRequest {
                    registry_scope,
                    prompt_key: self.key,
                    prompt_version,
                    repeats,
                };
                client.post("/evaluations", &request).await?
            }
            None => {
                let (bundle, SuiteUpload { cases, policy, .. }) = working_tree(options, &self.key)?;
                let request = WorkingTreeRequest { registry_scope, bundle, cases, policy, repeats };
                client.post("/evaluations/working-tree", &request).await?
            }
        };
        let path = path_of(&answer.value);
        answer = finish(&client, answer).await?;
        if !options.json {
            describe_cases(&client, &path).await?;
        }
        let report = answer.print(options, describe);
        self.files.write(&client, &report).await?;
        Ok(Exit::done_if(report.passed && !report.suite_changed))
    }
}

/// Shows a run's progress until it has ended.
pub(super) async fn finish(
    client: &Client,
    mut answer: ApiAnswer<EvaluationReport>,
) -> Result<ApiAnswer<EvaluationReport>> {
    let progress = ProgressBar::new(answer.value.evaluation.progress().1 as u64);
    while answer.value.evaluation.status == RunStatus::Running {
        answer = poll(client, &path_of(&answer.value)).await?;
        progress.set_position(answer.value.evaluation.progress().0 as u64);
    }
    progress.finish_and_clear();
    Ok(answer)
}

fn working_tree(options: &Options, key: &PromptKey) -> Result<(Upload, SuiteUpload)> {
    let workspace = options.workspace()?;
    let FreezeInputs { draft, library, .. } = FreezeInputs::read(&workspace, key)?;
    let version = "working-tree".parse().map_err(InputError::new)?;
    let note = FreezeNote { version, ..FreezeNote::trial(Clock::system().now())? };
    let bundle = Registered::Runnable(draft.freeze(&library, &note)?.into());
    Ok((bundle.to_upload(), workspace.suite(key)?))
}

fn path_of(report: &EvaluationReport) -> String {
    format!("/evaluations/{}", report.evaluation.evaluation_id)
}

/// Waits a moment, and asks how a job stands.
pub(super) async fn poll<T: serde::de::DeserializeOwned>(
    client: &Client,
    path: &str,
) -> Result<ApiAnswer<T>> {
    tokio::time::sleep(POLL_INTERVAL).await;
    let waits = ConstantBuilder::new().with_delay(POLL_INTERVAL).with_max_times(PATIENCE);
    let mut warned = false;
    let warn = |failure: &Failure, _| {
        if !std::mem::replace(&mut warned, true) {
            output::warning(format_args!("{}; waiting for it", failure.message));
        }
    };
    let tries = (|| client.get(path, &())).retry(waits);
    tries.when(|failure| failure.exit == Exit::Unreachable).notify(warn).await
}

async fn cancel(client: &Client, options: &Options, key: &PromptKey, version: &Version) -> Result {
    #[derive(Deserialize)]
    struct Runs {
        evaluations: Vec<EvaluationReport>,
    }
    let runs: Runs = client.get("/evaluations", &EvaluationsQuery::of(key, version)).await?.value;
    let running = runs.evaluations.iter().find(|run| run.evaluation.status == RunStatus::Running);
    let none = || Failure::new(Exit::No, format!("no evaluation of {key} {version} is running"));
    let path = format!("{}/cancel", path_of(running.ok_or_else(none)?));
    client.post(&path, &domain::Object::new()).await?.print(options, describe);
    Ok(Exit::Done)
}

impl ReportFiles {
    fn asked(&self) -> impl Iterator<Item = (ReportFormat, &PathBuf)> {
        let formats = [ReportFormat::Junit, ReportFormat::Markdown, ReportFormat::Csv];
        let files = formats.into_iter().zip([&self.junit, &self.markdown, &self.csv]);
        files.filter_map(|(format, file)| Some((format, file.as_ref()?)))
    }

    /// A wrong folder should show before the run is paid for.
    pub fn check(&self) -> Result<()> {
        for (_, file) in self.asked() {
            let folder = file.parent().filter(|folder| !folder.as_os_str().is_empty());
            if file.is_dir() || folder.is_some_and(|folder| !folder.is_dir()) {
                let cause = InputError::new("expected a file in a folder that exists");
                return Err(cause.in_file(file.display()).into());
            }
        }
        Ok(())
    }

    pub async fn write(&self, client: &Client, report: &EvaluationReport) -> Result<()> {
        let path = format!("{}/export", path_of(report));
        for (format, file) in self.asked() {
            let mut bytes = Vec::new();
            let keep = |chunk: &[u8]| {
                bytes.extend_from_slice(chunk);
                Ok(())
            };
            client.download(&path, &ExportQuery { format }, keep).await?;
            std::fs::write(file, bytes).map_err(|e| InputError::new(e).in_file(file.display()))?;
        }
        Ok(())
    }
}

/// Names the cases that flipped, the first that got no answer, and the first that got a wrong one.
async fn describe_cases(client: &Client, path: &str) -> Result<()> {
    let fetch = async |only: CaseFilter| {
        let query = CasesQuery { only: Some(only), page: 0, size: Some(1000) };
        client.get::<CasePage>(&format!("{path}/cases"), &query).await.map(|answer| answer.value)
    };
    let mut misses = fetch(CaseFilter::Missed).await?;
    misses.rows.sort_by_key(|result| result.candidate.grade != Grade::Error);
    for result @ CaseResult { candidate, .. } in misses.rows.iter().take(SHOWN_CASES) {
        let label = if candidate.model_labelled { " (model-labelled)" } else { "" };
        let (name, reason) = (result.name(), candidate.reason.as_deref().unwrap_or_default());
        output::line(match &candidate.answer {
            Some(answer) => format!("{name}{label}: {reason}, got {:?}", excerpt(answer, 60)),
            None => format!("{name}: no answer: {reason}"),
        });
    }
    if misses.total > SHOWN_CASES {
        let more = misses.total - SHOWN_CASES;
        say!("and {more} more, which the console lists");
    }
    let flipped = fetch(CaseFilter::Flipped).await?.rows;
    for (shift, word) in [(Shift::Lost, "Lost"), (Shift::Won, "Won")] {
        let cases = flipped.iter().filter(|result| !result.probe && result.shift() == Some(shift));
        let numbers: Vec<String> = cases.map(|result| result.number.to_string()).collect();
        if !numbers.is_empty() {
            let numbers = excerpt(&numbers.join(", "), 200);
            say!("{word} against the live version: case {numbers}");
        }
    }
    Ok(())
}

pub(super) fn describe(report: &EvaluationReport) {
    for (name, text) in report.evidence.iter().flat_map(|evidence| evidence.findings()) {
        say!("{:17} {text}", name.as_str());
    }
    say!("{}: {}", report.outcome(), report.verdict());
    report.caveat().into_iter().for_each(output::warning);
}

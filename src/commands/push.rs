use clap::Args;
use domain::PromptKey;
use domain::push::{self, PushReport};
use engine::bundle::Registered;
use serde::Serialize;

use crate::failure::{Exit, Failure, Result};
use crate::options::Options;
use crate::output;

/// Small enough for a proxy, and for the limit on values. A larger suite goes alone.
const BATCH_BYTES: usize = 4 << 20;

#[derive(Args)]
pub struct PushArgs {
    /// Only these prompts [default: all]
    #[arg(value_name = "KEY")]
    keys: Vec<PromptKey>,
    /// Undo what the console changed in a suite, even if it was never pulled
    #[arg(long)]
    overwrite: bool,
}

impl PushArgs {
    pub async fn run(self, options: &Options) -> Result {
        // Everything is read and verified before anything is sent.
        let workspace = options.workspace()?;
        let mut all = push::Push {
            bundles: workspace.frozen()?.0.iter().map(Registered::to_upload).collect(),
            suites: workspace.suites()?,
        };
        let wanted = |key: &PromptKey| self.keys.is_empty() || self.keys.contains(key);
        all.bundles.retain(|upload| wanted(&upload.manifest.prompt_key));
        all.suites.retain(|suite| wanted(&suite.prompt_key));
        all.suites.iter_mut().for_each(|suite| suite.overwrite = self.overwrite);

        let found: Vec<&PromptKey> = all
            .bundles
            .iter()
            .map(|b| &b.manifest.prompt_key)
            .chain(all.suites.iter().map(|s| &s.prompt_key))
            .collect();
        if let Some(key) = self.keys.iter().find(|key| !found.contains(key)) {
            return Err(Failure::bad_input(format!(
                "the workspace has no bundle or suite of {key}"
            )));
        }
        if found.is_empty() {
            return Err(Failure::bad_input(
                "there is nothing to push; `promptgate freeze` a prompt first",
            ));
        }

        for suite in &all.suites {
            let key = &suite.prompt_key;
            for family in suite.unknown_families() {
                output::warning(format_args!(
                    "the suite of {key} has the family {family}, which counts as quality; is it a typo?"
                ));
            }
            if !workspace.has(&format!("prompts/{key}.md")) {
                output::warning(format_args!(
                    "there is a suite for {key}, but no prompts/{key}.md"
                ));
            }
        }

        let client = options.client()?;
        let mut report = PushReport::default();
        for batch in batches(all, BATCH_BYTES.min(workspace.settings.limits.request_bytes)) {
            let part: PushReport = client.post("/push", &batch).await?.value;
            report.bundles.extend(part.bundles);
            report.suites.extend(part.suites);
        }
        if options.json {
            output::json(&report)
        } else {
            describe(&report)
        }
        Ok(Exit::Done)
    }
}

/// One request for an ordinary workspace, and several for one that would exceed the limit.
fn batches(all: push::Push, bytes: usize) -> Vec<push::Push> {
    fn size(item: &impl Serialize) -> usize {
        serde_json::to_vec(item).map_or(0, |json| json.len())
    }
    let (mut full, mut open, mut used) = (Vec::new(), push::Push::default(), 0);
    let mut make_room = |open: &mut push::Push, size: usize| {
        if used > 0 && used + size > bytes {
            full.push(std::mem::take(open));
            used = 0;
        }
        used += size;
    };
    for upload in all.bundles {
        make_room(&mut open, size(&upload));
        open.bundles.push(upload);
    }
    for suite in all.suites {
        make_room(&mut open, size(&suite));
        open.suites.push(suite);
    }
    full.push(open);
    full
}

fn describe(report: &PushReport) {
    let bundles = report.bundles.iter().map(|pushed| {
        let kind = if pushed.runnable { "bundle" } else { "record" };
        [
            pushed.prompt_key.to_string(),
            format!("{kind} {} {}", pushed.bundle_version, pushed.bundle_hash.short()),
            pushed.outcome.to_string(),
        ]
    });
    let suites = report.suites.iter().flat_map(|pushed| {
        let removed = match pushed.removed_cases {
            0 => String::new(),
            count => format!(", {count} altered or removed"),
        };
        [
            (format!("suite of {} cases{removed}", pushed.case_count), pushed.cases),
            ("policy".to_owned(), pushed.policy),
        ]
        .map(|(what, outcome)| [pushed.prompt_key.to_string(), what, outcome.to_string()])
    });
    output::table(["PROMPT", "WHAT", "OUTCOME"], bundles.chain(suites));
}

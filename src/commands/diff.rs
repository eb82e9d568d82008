use clap::Args;
use domain::{PromptKey, Version};
use engine::bundle::{self, BundleDiff, ElementId, Run, TextChange};
use serde::Deserialize;
use serde_json::json;

use super::InScope;
use crate::client::{ApiAnswer, Client, RELEASES};
use crate::failure::{Exit, Failure, Result};
use crate::options::Options;
use crate::output::{self, say};

/// The unchanged lines that are shown on each side of a change.
const CONTEXT_LINES: usize = 2;

#[derive(Args)]
pub struct Diff {
    /// The prompt
    key: PromptKey,
    /// The older version
    base: Version,
    /// The newer one
    candidate: Version,
    /// Show every change of the files that are hashed, as a patch
    #[arg(long)]
    patch: bool,
    #[command(flatten)]
    scope: InScope,
}

#[derive(Deserialize)]
struct Compared {
    #[serde(flatten)]
    diff: BundleDiff,
    texts: Vec<TextChange>,
}

impl Diff {
    pub async fn run(self, options: &Options) -> Result {
        let frozen = options.workspace()?.frozen()?;
        let local = frozen.get(&self.key, &self.base).zip(frozen.get(&self.key, &self.candidate));
        // A version never changes, so the workspace's copy is as good as the server's.
        let answer = match local {
            Some((base, candidate)) => {
                let (diff, sides) =
                    (bundle::diff(base, candidate), base.bundle().zip(candidate.bundle()));
                let texts = sides.map(|(old, new)| bundle::word_diff(old, new)).unwrap_or_default();
                ApiAnswer { raw: json!(diff), value: Compared { diff, texts } }
            }
            None if !Client::has_token() => {
                return Err(Failure::bad_input(
                    "the workspace lacks one of the versions; set PROMPTGATE_TOKEN to ask the server",
                ));
            }
            None => {
                let query = json!({
                    "registryScope": self.scope.registry_scope, "promptKey": self.key,
                    "base": self.base, "candidate": self.candidate,
                });
                options.client()?.get(&format!("{RELEASES}/compare"), &query).await?
            }
        };
        answer.print(options, |compared| self.describe(compared));
        Ok(Exit::Done)
    }

    fn describe(&self, Compared { diff, texts }: &Compared) {
        let changed: Vec<_> = diff.elements.iter().filter(|element| element.changed).collect();
        if changed.is_empty() {
            return output::line("The two versions have the same hash.");
        }
        // With no text to show, the patch is all that there is to read.
        if self.patch || texts.is_empty() {
            for element in changed {
                let [base, candidate] = [&element.base, &element.candidate].map(|side| {
                    side.as_ref().map_or_else(String::new, |side| {
                        format!("{} {}", side.state, side.hash.short())
                    })
                });
                say!("{} {}: {base} → {candidate}", element.id, element.id.title());
                element.patch.iter().for_each(output::line);
            }
            return;
        }
        for TextChange { name, runs } in texts {
            let last = runs.len().saturating_sub(1);
            let shown = runs.iter().enumerate().map(|(place, run)| match run {
                Run::Kept(text) => Run::Kept(near_changes(text, [place > 0, place < last])),
                change => change.clone(),
            });
            output::words(name, shown);
        }
        let titles: Vec<&str> =
            changed.iter().map(|element| ElementId::title(element.id)).collect();
        say!("Changed: {}. `--patch` shows all of it.", titles.join(", "));
    }
}

/// Of unchanged text, the lines that follow a change and those that lead to one.
fn near_changes(text: &str, sides: [bool; 2]) -> String {
    let lines: Vec<&str> = text.split('\n').collect();
    let [head, tail] = sides.map(|has_change| if has_change { CONTEXT_LINES + 1 } else { 0 });
    if lines.len() <= head + tail + 1 {
        return text.to_owned();
    }
    [&lines[..head], &["…"], &lines[lines.len() - tail..]].concat().join("\n")
}

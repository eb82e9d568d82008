use clap::Args;
use domain::InputError;
use engine::bundle::Bundle;
use engine::freeze::FreezeNote;
use engine::import::from_langfuse;
use engine::input::from_fields;
use engine::langfuse::LangfusePrompt;
use indicatif::ProgressBar;
use reqwest::Url;
use serde_json::Value;
use server::Clock;

use super::importer::{ImportOutcome, ImportedPrompt, Importer, ModelFlags};
use super::langfuse_server::{Halt, Server};
use crate::failure::Result;
use crate::options::Options;

#[derive(Args)]
pub struct Langfuse {
    /// The server's address. The keys are read from LANGFUSE_PUBLIC_KEY and LANGFUSE_SECRET_KEY
    #[arg(value_name = "URL")]
    source: Url,
    #[command(flatten)]
    models: ModelFlags,
}

impl Langfuse {
    pub async fn run(self, options: &Options) -> Result {
        let mut importer = Importer::open(self.models, options)?;
        let server = Server::new(self.source, importer.workspace.settings.limits.answer_bytes)?;
        let listed = server.list(&mut importer).await?;

        let bar = ProgressBar::new(listed.len() as u64);
        for (index, prompt) in bar.wrap_iter(listed.iter().enumerate()) {
            match server.versions(prompt).await {
                Ok(versions) => {
                    importer.add(&prompt.name, ready(&importer, &prompt.name, &versions))
                }
                Err(Halt::ThisPrompt(why)) => {
                    importer.pass_over(&prompt.name, ImportOutcome::Failed, why)
                }
                Err(Halt::Everything(failure)) => {
                    importer.pass_over(&prompt.name, ImportOutcome::Failed, failure.message);
                    for rest in &listed[index + 1..] {
                        let why = "not fetched; run the import again".to_owned();
                        importer.pass_over(&rest.name, ImportOutcome::Failed, why);
                    }
                    bar.finish_and_clear();
                    return importer.finish(options).map(|_| failure.exit);
                }
            }
        }
        bar.finish_and_clear();
        importer.finish(options)
    }
}

/// The editable file is the latest version that can be carried over. None with a label may be lost.
fn ready(
    importer: &Importer,
    name: &str,
    theirs: &[(usize, Value)],
) -> Result<ImportedPrompt, InputError> {
    let key = Importer::key_of(name)?;
    let mut ready =
        ImportedPrompt { key, text: String::new(), versions: Vec::new(), notes: Vec::new() };
    let mut said: Vec<(String, Vec<String>)> = Vec::new();
    for (number, fields) in theirs {
        let version = format!("v{number}");
        let carried =
            from_fields(fields).and_then(|it| carry_over(importer, &it, &version, &mut ready));
        let labels = fields["labels"].as_array().into_iter().flatten();
        let notes = match (carried, labels.into_iter().find(|label| *label != "latest")) {
            (Ok(notes), _) => notes,
            (Err(error), None) => vec![format!("left out: {error}")],
            (Err(error), Some(label)) => {
                let message =
                    format!("{version}, with the label {label}, cannot be carried over: {error}");
                return Err(InputError::new(message));
            }
        };
        for note in notes {
            match said.iter_mut().find(|(earlier, _)| *earlier == note) {
                Some((_, versions)) => versions.push(version.clone()),
                None => said.push((note, vec![version.clone()])),
            }
        }
    }
    let by_version = said.into_iter().map(|(note, of)| format!("{}: {note}", of.join(", ")));
    ready.notes.extend(by_version);
    if ready.versions.is_empty() {
        return Err(InputError::new(format!("no version is usable. {}", ready.notes.join("; "))));
    }
    if ready.key.as_str() != name {
        ready.notes.push(format!("clients must ask for it as `{}`", ready.key));
    }
    let moved = |(number, it): (usize, &Bundle)| it.version().as_str() != format!("v{number}");
    if (1..).zip(&ready.versions).any(moved) {
        ready.notes.push("its versions have gaps, and are numbered from 1 again".to_owned());
    }
    Ok(ready)
}

fn carry_over(
    importer: &Importer,
    prompt: &LangfusePrompt,
    version: &str,
    ready: &mut ImportedPrompt,
) -> Result<Vec<String>, InputError> {
    let mut converted = from_langfuse(prompt, &importer.models)?;
    let message = prompt.commit_message.clone().filter(|text| !text.trim().is_empty());
    let note = FreezeNote {
        version: version.parse().map_err(InputError::new)?,
        parent: ready.versions.last().map(|parent| parent.version().clone()),
        message: message.unwrap_or_else(|| format!("Version {} in Langfuse", prompt.version)),
        author: "import".to_owned(),
        at: Clock::system().now(),
    };
    let bundle = importer.freeze(&ready.key, &converted.text, &note)?;
    if let Err(why) = bundle.langfuse_body(&importer.workspace.settings.limits) {
        converted.notes.push(format!("Langfuse's clients cannot be given it: {why}"));
    }
    for label in prompt.labels.iter().filter(|label| *label != "latest") {
        converted.notes.push(match label.as_str() {
            "production" => format!(
                "is in production; after a push, run: promptgate release {} {version} --to ACTIVE -m Imported",
                ready.key
            ),
            // Only one version of a prompt may go live unmeasured, and that should be production's.
            _ => format!(
                "has the label `{label}`, which is a scope here: take it through the gate with --registry-scope, after production"
            ),
        });
    }
    ready.versions.push(bundle);
    ready.text = converted.text;
    Ok(converted.notes)
}

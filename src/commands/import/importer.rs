//! What the imports of prompts share: their options, the writing, and the report.

use clap::Args;
use domain::{InputError, PromptKey, Version};
use engine::bundle::Bundle;
use engine::freeze::{FreezeNote, Library, PromptSource};
use engine::import::Models;
use engine::prompt::{LivePins, ModelName, PromptFile};
use serde::Serialize;
use serde_json::json;
use server::Clock;

use crate::failure::{Exit, Failure, Result};
use crate::options::Options;
use crate::output::{self, say};
use crate::workspace::{Frozen, Workspace};

#[derive(Args)]
pub struct ModelFlags {
    /// The provider of the models that the prompts name [default: the only one in the settings]
    #[arg(long, value_name = "NAME")]
    provider: Option<String>,
    /// The model for prompts that name none
    #[arg(long, value_name = "PROVIDER/ID", value_parser = |text: &str| ModelName::try_from(text.to_owned()))]
    model: Option<ModelName>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum ImportOutcome {
    Created,
    Unchanged,
    /// It is no prompt.
    Skipped,
    Failed,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ImportRow {
    source: String,
    outcome: ImportOutcome,
    prompt_key: Option<PromptKey>,
    versions: Vec<Version>,
    notes: Vec<String>,
}

/// A prompt that is ready to be written.
pub struct ImportedPrompt {
    pub key: PromptKey,
    pub text: String,
    pub versions: Vec<Bundle>,
    pub notes: Vec<String>,
}

pub struct Importer {
    pub workspace: Workspace,
    pub models: Models,
    /// Without skills, so that a version is frozen as the other tool served it.
    library: Library,
    frozen: Frozen,
    /// Of the workspace, and of what has been imported so far.
    pins: LivePins,
    rows: Vec<ImportRow>,
}

impl Importer {
    pub fn open(flags: ModelFlags, options: &Options) -> Result<Self> {
        let workspace = options.workspace()?;
        let known: Vec<&String> = workspace.settings.providers.keys().collect();
        let named = flags.provider.or_else(|| flags.model.as_ref().map(|it| it.provider.clone()));
        let provider = match (named, known.as_slice()) {
            (Some(named), _) => named,
            (None, []) => "openai".to_owned(),
            (None, [only]) => (*only).clone(),
            (None, _) => {
                let known = engine::text::quoted_list(known);
                return Err(Failure::bad_input(format!("choose one of {known} with --provider")));
            }
        };
        if !known.contains(&&provider) {
            output::warning(format_args!("the settings have no provider `{provider}` yet"));
        }
        Ok(Self {
            models: Models { provider, fallback: flags.model },
            library: workspace.settings.library(),
            frozen: workspace.frozen()?,
            pins: workspace.scan(Clock::system().now()).pins,
            rows: Vec::new(),
            workspace,
        })
    }

    /// Spaces and other signs that a key cannot hold become `-`.
    pub fn key_of(name: &str) -> Result<PromptKey, InputError> {
        let is_foreign = |c: char| c != '/' && format!("a{c}").parse::<PromptKey>().is_err();
        let words: Vec<&str> = name.split(is_foreign).filter(|word| !word.is_empty()).collect();
        words.join("-").parse().map_err(InputError::new)
    }

    /// Also the proof that a converted text is a sound prompt file.
    pub fn freeze(
        &self,
        key: &PromptKey,
        text: &str,
        note: &FreezeNote,
    ) -> Result<Bundle, InputError> {
        // A place in a file that is never written would help nobody.
        let frozen = self.draft(key, text).and_then(|draft| draft.freeze(&self.library, note));
        frozen.map_err(|error| InputError::new(error.message))
    }

    fn draft(&self, key: &PromptKey, text: &str) -> Result<PromptSource, InputError> {
        let file = PromptFile::parse(text, &self.library.limits)?;
        Ok(PromptSource { key: key.clone(), file, attachments: Default::default() })
    }

    /// Keys that differ only in case or in a sign would share their pins.
    fn adopt(
        &mut self,
        ImportedPrompt { key, text, versions, .. }: &ImportedPrompt,
    ) -> Result<bool, InputError> {
        let (draft, mut pins) = (self.draft(key, text)?, self.pins.clone());
        if !self.workspace.has(&draft.path()) {
            draft.pins().into_iter().try_for_each(|pin| pins.add(pin))?;
        }
        let is_new = self.workspace.adopt(key, text, versions, &self.frozen)?;
        self.pins = pins;
        Ok(is_new)
    }

    pub fn add(&mut self, source: &str, ready: Result<ImportedPrompt, InputError>) {
        match ready.and_then(|ready| Ok((self.adopt(&ready)?, ready))) {
            Ok((is_new, ready)) => self.rows.push(ImportRow {
                source: source.to_owned(),
                outcome: if is_new { ImportOutcome::Created } else { ImportOutcome::Unchanged },
                prompt_key: Some(ready.key),
                versions: ready.versions.iter().map(|it| it.version().clone()).collect(),
                notes: ready.notes,
            }),
            Err(error) => self.pass_over(source, ImportOutcome::Failed, error.to_string()),
        }
    }

    pub fn pass_over(&mut self, source: &str, outcome: ImportOutcome, why: String) {
        let (source, notes) = (source.to_owned(), vec![why]);
        let row = ImportRow { source, outcome, prompt_key: None, versions: Vec::new(), notes };
        self.rows.push(row);
    }

    pub fn finish(self, options: &Options) -> Result {
        let with =
            |outcome: ImportOutcome| self.rows.iter().filter(move |row| row.outcome == outcome);
        let keys = with(ImportOutcome::Created).filter_map(|row| row.prompt_key.as_ref());
        let created: Vec<String> = keys.map(|key| format!("prompts/{key}.md")).collect();
        if !created.is_empty() {
            self.workspace.pin_new_files(&created)?.iter().for_each(output::warning);
        }
        let failed = with(ImportOutcome::Failed).count();
        if options.json {
            output::json(&json!({ "prompts": self.rows }));
        } else {
            self.rows.iter().for_each(describe);
            let (new, unchanged) = (created.len(), with(ImportOutcome::Unchanged).count());
            say!("{new} created, {unchanged} unchanged, {failed} failed. Nothing was released.");
        }
        Ok(Exit::done_if(failed == 0))
    }
}

fn describe(ImportRow { source, outcome, prompt_key, versions, notes }: &ImportRow) {
    let word = match outcome {
        ImportOutcome::Created => "created",
        ImportOutcome::Unchanged => "unchanged",
        ImportOutcome::Skipped => "skipped",
        ImportOutcome::Failed => "FAILED",
    };
    let file = prompt_key.iter().map(|key| format!(" → prompts/{key}.md")).collect::<String>();
    let frozen = match versions.as_slice() {
        [] => String::new(),
        [only] => format!(", frozen as {only}"),
        [first, .., last] => format!(", {} versions frozen, {first} to {last}", versions.len()),
    };
    say!("{word:<9} {source}{file}{frozen}");
    notes.iter().for_each(|note| say!("          {note}"));
}

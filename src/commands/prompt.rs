use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::Args;
use domain::{InputError, PromptKey, Version};
use engine::bundle::Bundle;
use engine::input::{from_json, from_yaml};
use engine::prepare::{Preview, PromptInput, prepare};
use engine::prompt::StandaloneAssembly;
use engine::select::RenderAnswer;
use engine::text::quoted_list;
use serde::de::DeserializeOwned;
use serde_json::json;
use server::Clock;

use super::bundle::FreezeInputs;
use crate::failure::{Exit, Failure, Result};
use crate::options::Options;
use crate::output::{self, say};
use crate::workspace::{Workspace, read_text};

const STDIN: &str = "-";

#[derive(Args)]
pub struct Render {
    /// The prompt
    key: PromptKey,
    /// The variables, as a JSON or YAML object; `-` reads standard input
    #[arg(long, value_name = "FILE")]
    vars: Option<PathBuf>,
    /// A request's `assembly` (roleType, override, memoryContext, extraInstructions), likewise
    #[arg(long, value_name = "FILE")]
    assembly: Option<PathBuf>,
    /// A frozen version [default: the prompt file as it stands]
    #[arg(long)]
    version: Option<Version>,
    /// The section to send in place of `user`
    #[arg(long)]
    section: Option<String>,
}

impl Render {
    pub fn run(self, options: &Options) -> Result {
        let workspace = options.workspace()?;
        let bundle = self.bundle(&workspace)?;
        if [&self.vars, &self.assembly].iter().all(|file| file.as_deref() == Some(STDIN.as_ref())) {
            return Err(Failure::bad_input("only one of --vars and --assembly can be `-`"));
        }
        let input = PromptInput {
            variables: read_object(self.vars.as_deref())?,
            assembly: read_object(self.assembly.as_deref())?,
            section: self.section,
            ..PromptInput::default()
        };
        let prepared = prepare(&bundle, &input, &workspace.settings.limits)
            .map_err(|error| InputError::new(error).in_file(format!("prompts/{}.md", self.key)))?;

        let preview = Preview::new(&bundle, &prepared);
        if !preview.unused_variables.is_empty() {
            output::warning(format_args!("not used: {}", quoted_list(&preview.unused_variables)));
        }
        for loss in &preview.losses {
            output::warning(format_args!("over a cap: {}", json!(loss)));
        }
        if prepared.assembled().budget_warning() {
            output::warning("the system text is longer than assembly.warn-system-chars");
        }
        if options.json {
            output::json(&RenderAnswer::from(preview));
        } else {
            for message in &preview.messages {
                say!("=== {} ===\n{}", message.role().to_uppercase(), message.text());
            }
        }
        Ok(Exit::Done)
    }

    /// The file is frozen in memory, so that it renders exactly as it would when served.
    fn bundle(&self, workspace: &Workspace) -> Result<Arc<Bundle>> {
        let Some(version) = &self.version else {
            let FreezeInputs { draft, library, .. } = FreezeInputs::read(workspace, &self.key)?;
            return Ok(Arc::new(draft.try_out(&library, Clock::system().now())?));
        };
        let frozen = workspace.frozen()?;
        let unknown = || {
            Failure::bad_input(format!("{} {version} is not frozen in this workspace", self.key))
        };
        let registered = frozen.get(&self.key, version).ok_or_else(unknown)?;
        registered.runnable().cloned().map_err(Failure::bad_input)
    }
}

#[derive(Args)]
pub struct Assemble;

impl Assemble {
    pub fn run(self) -> Result {
        let input: StandaloneAssembly = from_json(&std::io::read_to_string(std::io::stdin())?)
            .map_err(|error| error.in_file("standard input"))?;
        output::json(&input.run());
        Ok(Exit::Done)
    }
}

fn read_object<T: DeserializeOwned + Default>(file: Option<&Path>) -> Result<T> {
    let Some(file) = file else { return Ok(T::default()) };
    let text = if file == Path::new(STDIN) {
        Ok(std::io::read_to_string(std::io::stdin())?)
    } else {
        read_text(file)
    };
    let is_json = file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"));
    let object = text.and_then(|text| if is_json { from_json(&text) } else { from_yaml(&text) });
    Ok(object.map_err(|error| error.in_file(file.display()))?)
}

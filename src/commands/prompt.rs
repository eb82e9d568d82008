use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::Args;
use domain::bundle::{Bundle, FreezeNote};
use domain::input::{from_json, from_yaml};
use domain::runtime::{Preview, PromptInput, RenderAnswer, prepare};
use domain::text::quoted_list;
use domain::{InputError, Object, PromptKey, Version};
use server::Clock;
use server::workspace::{Workspace, read_text};

use crate::cli::Options;
use crate::failure::{Exit, Failure, Result};
use crate::output;

#[derive(Args)]
pub struct Render {
    key: PromptKey,
    /// The variables, as a JSON or YAML object; `-` reads standard input
    #[arg(long, value_name = "FILE")]
    vars: Option<PathBuf>,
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
        let variables = self.vars.as_deref().map(read_variables).transpose()?.unwrap_or_default();
        let input = PromptInput { variables, section: self.section, ..PromptInput::default() };
        let prepared = prepare(&bundle, &input, &workspace.settings.limits)
            .map_err(|error| InputError::new(error).in_file(format!("prompts/{}.md", self.key)))?;

        let preview = Preview::new(&bundle, &prepared);
        if !preview.unused_variables.is_empty() {
            output::note(format_args!(
                "warning: not used: {}",
                quoted_list(&preview.unused_variables)
            ));
        }
        if options.json {
            output::json(&RenderAnswer::from(preview));
        } else {
            for message in &preview.messages {
                output::line(format_args!(
                    "=== {} ===\n{}",
                    message.role().to_uppercase(),
                    message.text()
                ));
            }
        }
        Ok(Exit::Done)
    }

    /// The file is frozen in memory, so that it renders exactly as it would when served.
    fn bundle(&self, workspace: &Workspace) -> Result<Arc<Bundle>> {
        let Some(version) = &self.version else {
            let version = "unfrozen".parse().map_err(Failure::bad_input)?;
            let note = FreezeNote {
                version,
                parent: None,
                message: String::new(),
                author: String::new(),
                at: Clock::system().now(),
            };
            return super::bundle::freeze_draft(workspace, &self.key, &note).map(Arc::new);
        };
        let frozen = workspace.frozen()?;
        let unknown = || {
            Failure::bad_input(format!("{} {version} is not frozen in this workspace", self.key))
        };
        frozen
            .get(&self.key, version)
            .ok_or_else(unknown)?
            .runnable()
            .cloned()
            .map_err(Failure::bad_input)
    }
}

fn read_variables(file: &Path) -> Result<Object> {
    let text = if file == Path::new("-") {
        Ok(std::io::read_to_string(std::io::stdin())?)
    } else {
        read_text(file)
    };
    let is_json = file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"));
    let variables = text.and_then(|text| if is_json { from_json(&text) } else { from_yaml(&text) });
    Ok(variables.map_err(|error| error.in_file(file.display()))?)
}

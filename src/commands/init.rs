use std::path::Path;

use clap::Args;
use reqwest::Url;
use serde_json::json;
use server::platform::private;
use server::platform::settings::{FILE_NAME, Sources};

use crate::failure::{Exit, Result};
use crate::options::Options;
use crate::output::{self, say};
use crate::workspace::{PINS_FILE, Workspace};
use crate::{sample, starters};

const IGNORE_FILE: &str = "data/.gitignore";

#[derive(Args)]
pub struct Init {
    /// An OpenAI-compatible server
    #[arg(long, value_name = "URL", default_value = "http://127.0.0.1:11434/v1")]
    provider_url: Url,
    /// The provider's id for the model
    #[arg(long, value_name = "ID", default_value = "llama3.2")]
    model: String,
    /// The variable that holds the provider's API key
    #[arg(long, value_name = "NAME")]
    api_key_env: Option<String>,
    /// Also write the starter library: analyst, evaluator, router and five more, with their axes
    #[arg(long)]
    starters: bool,
}

impl Init {
    pub fn run(self, options: &Options) -> Result {
        let workspace = Workspace::open(&std::env::current_dir()?, None, Sources::default())?;
        let model = format!("local/{}", self.model);
        let mut files = vec![
            (
                FILE_NAME,
                sample::settings("local", &self.provider_url, self.api_key_env.as_deref(), None),
            ),
            ("prompts/example.md", sample::prompt(sample::DRAFT, &model)),
            ("prompts/suites/example.jsonl", sample::SUITE.to_owned()),
        ];
        if self.starters {
            files.extend(starters::files(&model));
        }
        let (kept, new): (Vec<_>, Vec<_>) = files.iter().partition(|(path, _)| workspace.has(path));
        new.iter().try_for_each(|(path, text)| workspace.write(path, text))?;

        let [mut kept, mut new] =
            [kept, new].map(|files| files.into_iter().map(|(path, _)| *path).collect::<Vec<_>>());
        if workspace.has(PINS_FILE) { &mut kept } else { &mut new }.push(PINS_FILE);
        if workspace.has(IGNORE_FILE) { &mut kept } else { &mut new }.push(IGNORE_FILE);
        for secret in ["promptgate.db", "signing.key"] {
            private::file(&workspace.root().join(private::DATA).join(secret), &[])?;
        }
        let settings = Some(Path::new(FILE_NAME));
        let workspace = Workspace::open(workspace.root(), settings, Sources::default())?;
        workspace.pin_new_files(&new)?.iter().for_each(output::warning);

        if options.json {
            output::json(&json!({ "created": new, "kept": kept }));
        } else {
            new.iter().for_each(|path| say!("created {path}"));
            kept.iter().for_each(|path| say!("kept    {path}"));
            output::line(
                "Next: promptgate freeze example v1 -m \"First version\", then promptgate serve",
            );
        }
        Ok(Exit::Done)
    }
}

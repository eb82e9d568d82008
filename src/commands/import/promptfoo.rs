use std::path::PathBuf;

use clap::Args;
use domain::evaluation::{EvaluationReport, ImportRequest};
use domain::{PromptKey, Version};
use engine::input::from_json;

use crate::commands::InScope;
use crate::commands::evaluation::{ReportFiles, describe};
use crate::failure::{Exit, Result};
use crate::options::Options;
use crate::workspace::read_text;

#[derive(Args)]
pub struct Promptfoo {
    /// What `promptfoo eval --output FILE.json` wrote
    file: PathBuf,
    /// The prompt that was tested
    key: PromptKey,
    /// Its version
    version: Version,
    /// The provider's id or label, if several answered
    #[arg(long, value_name = "NAME")]
    provider: Option<String>,
    #[command(flatten)]
    files: ReportFiles,
    #[command(flatten)]
    scope: InScope,
}

impl Promptfoo {
    pub async fn run(self, options: &Options) -> Result {
        self.files.check()?;
        let read = read_text(&self.file).and_then(|text| from_json(&text));
        let request = ImportRequest {
            promptfoo: read.map_err(|error| error.in_file(self.file.display()))?,
            registry_scope: self.scope.registry_scope,
            prompt_key: self.key,
            prompt_version: self.version,
            provider: self.provider,
        };
        let client = options.client()?;
        let answer = client.post::<EvaluationReport>("/evaluations/import", &request).await?;
        self.files.write(&client, &answer.print(options, describe)).await?;
        Ok(Exit::Done)
    }
}

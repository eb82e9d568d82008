use clap::Args;
use domain::evaluation::SuiteChanges;
use domain::release::VersionQuery;
use domain::{PromptKey, Scope};
use engine::bundle::{Manifest, Upload};
use engine::prompt::snippet_file;
use serde::Deserialize;
use serde_json::json;
use server::features::evaluation::ChangesQuery;

use crate::client::Client;
use crate::failure::{Exit, Result};
use crate::options::Options;
use crate::output;
use crate::workspace::{Frozen, PulledFile, Workspace};

#[derive(Args)]
pub struct Pull {
    /// Only these prompts [default: all]
    #[arg(value_name = "KEY")]
    keys: Vec<PromptKey>,
    /// Leave out the bundles, which a publish token may not read
    #[arg(long)]
    suites_only: bool,
    /// Also rewrite each prompts/KEY.md as its newest version. Without this, only a missing one is written
    #[arg(long, conflicts_with = "suites_only")]
    overwrite_prompts: bool,
}

#[derive(Deserialize)]
struct PromptKeys {
    prompts: Vec<PromptKey>,
}

#[derive(Deserialize)]
struct PromptVersions {
    versions: Vec<Manifest>,
}

impl Pull {
    pub async fn run(self, options: &Options) -> Result {
        // A fault in the workspace shows before anything is written.
        let workspace = options.workspace()?;
        let (frozen, suites) = (workspace.frozen()?, workspace.suites()?);
        let client = options.client()?;
        let named = !self.keys.is_empty();
        let keys = match (named, self.suites_only) {
            (true, _) => self.keys,
            (false, true) => suites.into_iter().map(|suite| suite.prompt_key).collect(),
            (false, false) => client.get::<PromptKeys>("/prompts", &()).await?.value.prompts,
        };

        let (mut files, edits) = (Vec::new(), workspace.pulled_edits()?);
        for key in keys {
            if !self.suites_only {
                let bundles = pull_bundles(&client, &workspace, &frozen, &key).await?;
                if self.overwrite_prompts || !bundles.is_empty() {
                    files.extend(write_prompt(&workspace, &key, self.overwrite_prompts)?);
                }
                files.extend(bundles);
            }
            let query = ChangesQuery { pulled: edits.get(&key).cloned(), prompt_key: key.clone() };
            let changes: SuiteChanges = client.get("/suite-changes", &query).await?.value;
            let whole = named || frozen.latest(&key).is_none();
            files.extend(workspace.pull_suite(&key, &changes, whole)?);
        }
        match (options.json, files.is_empty()) {
            (true, _) => output::json(&json!({ "files": files })),
            (false, true) => output::line("The workspace is up to date."),
            (false, false) => {
                output::table(["FILE", "CHANGE"], files.into_iter().map(|it| [it.file, it.change]));
            }
        }
        Ok(Exit::Done)
    }
}

/// Writes the runnable versions that the workspace lacks.
async fn pull_bundles(
    client: &Client,
    workspace: &Workspace,
    frozen: &Frozen,
    key: &PromptKey,
) -> Result<Vec<PulledFile>> {
    let prompt: PromptVersions = client.get(&format!("/prompts/{key}"), &()).await?.value;
    let mut files = Vec::new();
    for manifest in prompt.versions.into_iter().rev() {
        let (file, version) = (manifest.path(), manifest.bundle_version);
        if let Some(own) = frozen.get(key, &version) {
            if own.manifest().bundle_hash != manifest.bundle_hash {
                output::warning(format_args!(
                    "{file} differs from the server's {version}, and stays"
                ));
            }
            continue;
        }
        let query = VersionQuery {
            registry_scope: Scope::global(),
            prompt_key: key.clone(),
            prompt_version: version,
        };
        let upload: Upload = client.get("/bundles", &query).await?.value;
        if let Some(bundle) = upload.verify()?.bundle() {
            workspace.write_bundle(bundle)?;
            files.push(PulledFile {
                file,
                change: format!("bundle {} added", bundle.hash().short()),
            });
        }
    }
    Ok(files)
}

/// The editable file may hold work of its own, so it is replaced only on request.
fn write_prompt(
    workspace: &Workspace,
    key: &PromptKey,
    overwrite: bool,
) -> Result<Option<PulledFile>> {
    let (file, frozen) = (format!("prompts/{key}.md"), workspace.frozen()?);
    let Some(newest) = frozen.latest(key).and_then(|latest| latest.bundle()) else {
        return Ok(None);
    };
    let version = newest.version();
    if workspace.has(&file) && !overwrite {
        output::warning(format_args!(
            "{file} stays as it is; --overwrite-prompts makes it {version}"
        ));
        return Ok(None);
    }
    // Other prompts share a snippet, so one that is here stays as it is.
    for (path, text) in newest.snippets() {
        match workspace.snippet(path)? {
            None => workspace.write(&snippet_file(path), &format!("{text}\n"))?,
            Some(own) if own == *text => {}
            Some(_) => output::warning(format_args!(
                "{} differs from the copy in {key} {version}",
                snippet_file(path)
            )),
        }
    }
    workspace.write(&file, &newest.prompt_file()?)?;
    Ok(Some(PulledFile { file, change: format!("written from {version}; run `promptgate pin`") }))
}

use std::path::{Path, PathBuf};

use clap::Args;
use domain::bundle::{self, Bundle, BundleDiff, FreezeNote, Manifest, Registered};
use domain::release::Reason;
use domain::{InputError, PromptKey, Version};
use serde_json::json;
use server::Clock;
use server::workspace::{Workspace, read_manifest_file};

use super::InScope;
use crate::cli::Options;
use crate::client::{Answer, Client, RELEASES};
use crate::failure::{Exit, Failure, Result};
use crate::output;

#[derive(Args)]
pub struct Freeze {
    key: PromptKey,
    version: Version,
    /// What this version changes
    #[arg(short, long, value_name = "TEXT")]
    message: Reason,
    /// The version that this one follows [default: the latest]
    #[arg(long, value_name = "VERSION")]
    parent: Option<Version>,
    /// [default: git's user.name]
    #[arg(long, value_name = "NAME", env = "PROMPTGATE_AUTHOR")]
    author: Option<String>,
}

impl Freeze {
    pub fn run(self, options: &Options) -> Result {
        let (key, version) = (&self.key, &self.version);
        if self.message.as_str().is_empty() {
            return Err(Failure::bad_input("--message must say what this version changes"));
        }
        let workspace = options.workspace()?;
        let frozen = workspace.frozen()?;
        let note = FreezeNote {
            version: version.clone(),
            parent: self.parent.or_else(|| {
                frozen.latest(key).map(|latest| latest.manifest().bundle_version.clone())
            }),
            message: self.message.as_str().to_owned(),
            author: self.author.unwrap_or_else(|| local_author(&workspace)),
            at: Clock::system().now(),
        };
        let bundle = freeze_draft(&workspace, key, &note)?;

        let earlier = frozen.get(key, version).map(Registered::manifest);
        match earlier {
            Some(earlier) => bundle
                .manifest()
                .agrees_with(earlier.bundle_hash)
                .map_err(|conflict| Failure::new(Exit::No, conflict.in_file(earlier.path())))?,
            None => workspace.write_bundle(&bundle)?,
        }
        let manifest = earlier.unwrap_or(bundle.manifest());
        if options.json {
            output::json(manifest);
        } else {
            let outcome = if earlier.is_some() { "was frozen already" } else { "is frozen" };
            output::line(format_args!(
                "{key} {version} {outcome} as {} in {}",
                bundle.hash().short(),
                manifest.path()
            ));
        }
        Ok(Exit::Done)
    }
}

/// Freezes a prompt file in memory, and prints its warnings.
pub fn freeze_draft(workspace: &Workspace, key: &PromptKey, note: &FreezeNote) -> Result<Bundle> {
    let (draft, library) = (workspace.draft(key)?, workspace.library()?);
    for warning in draft.warnings(&library) {
        output::note(format_args!("warning: {warning}"));
    }
    Ok(draft.freeze(&library, note)?)
}

fn local_author(workspace: &Workspace) -> String {
    let git = std::process::Command::new("git")
        .args(["config", "user.name"])
        .current_dir(workspace.root())
        .output();
    let name = git.ok().map(|output| String::from_utf8_lossy(&output.stdout).trim().to_owned());
    name.filter(|name| !name.is_empty())
        .or_else(|| std::env::var("USER").ok())
        .unwrap_or_else(|| "unknown".to_owned())
}

#[derive(Args)]
pub struct VerifyManifest {
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
}

impl VerifyManifest {
    pub fn run(self, options: &Options) -> Exit {
        let (mut exit, mut rows) = (Exit::Done, Vec::new());
        let mut sound: Vec<(&PathBuf, Manifest)> = Vec::new();
        for file in &self.files {
            match verify(file, &sound) {
                Ok(verified) => {
                    let Manifest {
                        prompt_key: key,
                        bundle_version: version,
                        bundle_hash: hash,
                        ..
                    } = verified.manifest();
                    let runnable = verified.bundle().is_some();
                    rows.push(json!({ "file": file, "verified": true, "promptKey": key, "bundleVersion": version, "bundleHash": hash, "runnable": runnable }));
                    if !options.json {
                        let extent = if runnable { "with its content" } else { "as a record" };
                        output::line(format_args!(
                            "ok  {}: {key} {version} {} verifies {extent}",
                            file.display(),
                            hash.short()
                        ));
                    }
                    sound.push((file, verified.manifest().clone()));
                }
                Err(failure) => {
                    rows.push(json!({ "file": file, "verified": false, "error": failure.message }));
                    exit = exit.max(failure.report());
                }
            }
        }
        if options.json {
            output::json(&json!({ "manifests": rows }));
        }
        exit
    }
}

fn verify(file: &Path, earlier: &[(&PathBuf, Manifest)]) -> Result<Registered> {
    let upload = read_manifest_file(file)?;
    let manifest = &upload.manifest;
    let fails = |fault: InputError| Failure::new(Exit::No, fault.in_file(file.display()));
    manifest.verify().map_err(fails)?;
    if let Some((other, namesake)) =
        earlier.iter().find(|(_, other)| other.path() == manifest.path())
    {
        let conflict =
            |fault: InputError| InputError::new(format!("in {}, {fault}", other.display()));
        manifest.agrees_with(namesake.bundle_hash).map_err(conflict).map_err(fails)?;
    }
    upload.verify().map_err(fails)
}

#[derive(Args)]
pub struct Diff {
    key: PromptKey,
    base: Version,
    candidate: Version,
    #[command(flatten)]
    scope: InScope,
}

impl Diff {
    pub async fn run(self, options: &Options) -> Result {
        let frozen = options.workspace()?.frozen()?;
        let local = frozen.get(&self.key, &self.base).zip(frozen.get(&self.key, &self.candidate));
        // A version never changes, so the workspace's copy is as good as the server's.
        let answer = match local {
            Some((base, candidate)) => {
                let value = bundle::diff(base, candidate);
                Answer { raw: json!(value), value }
            }
            None if !Client::has_token() => {
                return Err(Failure::bad_input(
                    "the workspace lacks one of the versions; set PROMPTGATE_TOKEN to ask the server",
                ));
            }
            None => {
                let query = json!({ "registryScope": self.scope.registry_scope, "promptKey": self.key, "base": self.base, "candidate": self.candidate });
                Client::from_environment(options)?
                    .get(&format!("{RELEASES}/compare"), &query)
                    .await?
            }
        };
        answer.print(options, describe_diff);
        Ok(Exit::Done)
    }
}

fn describe_diff(diff: &BundleDiff) {
    if diff.elements.iter().all(|element| !element.changed) {
        output::line("The two versions have the same hash.");
    }
    for element in diff.elements.iter().filter(|element| element.changed) {
        let [base, candidate] = [&element.base, &element.candidate].map(|side| {
            side.as_ref()
                .map_or_else(String::new, |side| format!("{} {}", side.state, side.hash.short()))
        });
        output::line(format_args!("{} {}: {base} → {candidate}", element.id, element.id.title()));
        element.patch.iter().for_each(output::line);
    }
}

use std::path::{Path, PathBuf};

use clap::Args;
use domain::release::Reason;
use domain::{InputError, PromptKey, Version};
use engine::bundle::{Manifest, Registered};
use engine::freeze::{FreezeNote, Library, PromptSource};
use serde::Serialize;
use serde_json::json;
use server::Clock;

use crate::failure::{Exit, Failure, Result};
use crate::options::Options;
use crate::output::{self, say};
use crate::workspace::{FoundSkill, SkillSearch, Tier, Workspace, read_manifest_file};

#[derive(Args)]
pub struct FreezeArgs {
    /// The prompt
    key: PromptKey,
    /// Its version
    version: Version,
    /// What this version changes
    #[arg(short, long, value_name = "TEXT", value_parser = super::message)]
    message: Reason,
    /// The version that this one follows [default: the latest]
    #[arg(long, value_name = "VERSION")]
    parent: Option<Version>,
    /// [default: git's user.name]
    #[arg(long, value_name = "NAME", env = "PROMPTGATE_AUTHOR")]
    author: Option<String>,
}

impl FreezeArgs {
    pub fn run(self, options: &Options) -> Result {
        let (key, version) = (&self.key, &self.version);
        let workspace = options.workspace()?;
        let frozen = workspace.frozen()?;
        if let Some(parent) = self.parent.as_ref().filter(|it| frozen.get(key, it).is_none()) {
            let message = format!("--parent: {key} {parent} is not frozen in this workspace");
            return Err(Failure::bad_input(message));
        }
        let note = FreezeNote {
            version: version.clone(),
            parent: self.parent.clone().or_else(|| {
                frozen.latest(key).map(|latest| latest.manifest().bundle_version.clone())
            }),
            message: self.message.as_str().to_owned(),
            author: self.author.clone().unwrap_or_else(|| local_author(&workspace)),
            at: Clock::system().now(),
        };
        let FreezeInputs { draft, library, skills } = FreezeInputs::read(&workspace, key)?;
        let bundle = draft.freeze(&library, &note)?;
        for section in draft.file.unreached_sections() {
            output::warning(section.in_file(draft.path()));
        }

        let earlier = frozen.get(key, version).map(Registered::manifest);
        match earlier {
            Some(earlier) => bundle
                .manifest()
                .agrees_with(earlier.bundle_hash)
                .map_err(|conflict| Failure::new(Exit::No, conflict.in_file(earlier.path())))?,
            None => workspace.write_bundle(&bundle)?,
        }
        let manifest = earlier.unwrap_or(bundle.manifest());
        self.warn_of_what_stays(manifest, bundle.manifest());
        if options.json {
            output::json(&FreezeReport { manifest, skills });
        } else {
            let outcome = if earlier.is_some() { "was frozen already" } else { "is frozen" };
            say!("{key} {version} {outcome} as {} in {}", bundle.hash().short(), manifest.path());
            for SkillOrigin { name, version, source, pinned, .. } in skills {
                let caveat = if pinned { "" } else { " (not pinned)" };
                say!("  skill {name}:{version}  {source}{caveat}");
            }
        }
        Ok(Exit::Done)
    }

    /// None of these is hashed, so a second freeze agrees with the first and changes nothing.
    fn warn_of_what_stays(&self, kept: &Manifest, asked: &Manifest) {
        let (key, version) = (&self.key, &self.version);
        let warn = |differs: bool, what: &str, value: serde_json::Value| {
            if differs {
                output::warning(format_args!(
                    "{key} {version} keeps the {what} of its first freeze: {value}"
                ));
            }
        };
        warn(kept.change_summary != asked.change_summary, "message", json!(kept.change_summary));
        let other_parent = self.parent.is_some() && kept.parent_version != self.parent;
        warn(other_parent, "parent", json!(kept.parent_version));
        warn(self.author.is_some() && kept.author != asked.author, "author", json!(kept.author));
        warn(kept.owner != asked.owner, "owner", json!(kept.owner));
        let targets = &kept.rollback_targets;
        warn(*targets != asked.rollback_targets, "rollback-targets", json!(targets));
        let readable = &kept.compatible_vocabulary_versions;
        let other_vocabularies = *readable != asked.compatible_vocabulary_versions;
        warn(other_vocabularies, "compatible-vocabularies", json!(readable));
        let profiles = &kept.declared_model_profiles;
        warn(*profiles != asked.declared_model_profiles, "model-profiles", json!(profiles));
    }
}

#[derive(Serialize)]
struct FreezeReport<'a> {
    #[serde(flatten)]
    manifest: &'a Manifest,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    skills: Vec<SkillOrigin>,
}

/// Told to the person who freezes, and kept out of the bundle: it differs between machines.
#[derive(Serialize)]
struct SkillOrigin {
    name: String,
    version: String,
    tier: Tier,
    source: String,
    pinned: bool,
}

impl From<FoundSkill> for SkillOrigin {
    fn from(FoundSkill { file, tier, source, in_workspace }: FoundSkill) -> Self {
        let (name, version) = (file.skill.name, file.skill.version);
        Self { name, version, tier, source, pinned: in_workspace }
    }
}

/// All that a freeze takes from the disk.
pub struct FreezeInputs {
    pub draft: PromptSource,
    pub library: Library,
    skills: Vec<SkillOrigin>,
}

impl FreezeInputs {
    /// Also prints their warnings.
    pub fn read(workspace: &Workspace, key: &PromptKey) -> Result<Self> {
        let (draft, skills) = (workspace.draft(key)?, workspace.skills(SkillSearch::Machine)?);
        let mut library = workspace.library_of(&skills, workspace.axes()?);
        workspace.read_snippets(&draft, &mut library.snippets)?;
        draft.warnings(&library).iter().chain(&skills.warnings).for_each(output::warning);
        let chosen = skills.found.into_iter().filter(|found| found.file.skill.serves(draft.node()));
        Ok(Self { skills: chosen.map(SkillOrigin::from).collect(), draft, library })
    }
}

pub(super) fn local_author(workspace: &Workspace) -> String {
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
    /// Manifests, as under prompt-bundles/manifests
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
                    let manifest = verified.manifest();
                    let (key, version) = (&manifest.prompt_key, &manifest.bundle_version);
                    let hash = manifest.bundle_hash;
                    let runnable = verified.bundle().is_some();
                    rows.push(json!({ "file": file, "verified": true, "promptKey": key, "bundleVersion": version, "bundleHash": hash, "runnable": runnable }));
                    if !options.json {
                        let extent = if runnable { "with its content" } else { "as a record" };
                        let (file, hash) = (file.display(), hash.short());
                        say!("ok  {file}: {key} {version} {hash} verifies {extent}");
                    }
                    sound.push((file, verified.manifest().clone()));
                }
                Err(failure) => {
                    rows.push(json!({ "file": file, "verified": false, "error": failure.message }));
                    exit = exit.max(failure.report(options));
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

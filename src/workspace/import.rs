//! Adds an imported prompt to the workspace: whole or not at all, and over nothing.

use std::fs;
use std::path::{Path, PathBuf};

use domain::{InputError, PromptKey};
use engine::bundle::Bundle;
use engine::text::as_authored;

use super::bundles::Frozen;
use super::{Workspace, list_files};

/// The files at or below a path, each with its name relative to that.
pub fn files_at(source: &Path) -> Result<Vec<(String, PathBuf)>, InputError> {
    if source.is_dir() {
        let names = list_files(source, usize::MAX)?.into_iter();
        return Ok(names.map(|name| (name.clone(), source.join(name))).collect());
    }
    let name = source.file_name().filter(|_| source.is_file());
    let name = name.ok_or_else(|| InputError::new("there is no such file or folder"))?;
    Ok(vec![(name.to_string_lossy().into_owned(), source.to_owned())])
}

impl Workspace {
    /// Returns whether anything was new. `frozen` is what the workspace held before the import.
    pub fn adopt(
        &self,
        key: &PromptKey,
        text: &str,
        versions: &[Bundle],
        frozen: &Frozen,
    ) -> Result<bool, InputError> {
        let path = format!("prompts/{key}.md");
        let taken = |path: &str| {
            InputError::new(format!("{path} exists, and differs; move it away to import it anew"))
        };
        let had_file = self.has(&path);
        if had_file && as_authored(&self.read(&path)?) != text {
            return Err(taken(&path));
        }
        let mut new = Vec::new();
        for bundle in versions {
            let manifest = bundle.manifest();
            match frozen.get(key, bundle.version()) {
                Some(earlier) if earlier.manifest().bundle_hash == bundle.hash() => {}
                Some(earlier)
                    if earlier.bundle().is_some_and(|it| self.are_one_import(it, bundle)) => {}
                None if !self.has(&manifest.path()) && !self.has(&manifest.content_path()) => {
                    new.push(bundle);
                }
                _ => return Err(taken(&manifest.path())),
            }
        }

        // The prompt's own file comes last, so that a second run finishes one that was killed.
        let written = new.iter().try_for_each(|bundle| self.write_bundle(bundle));
        let written =
            written.and_then(|()| if had_file { Ok(()) } else { self.write(&path, text) });
        if written.is_err() {
            for manifest in new.iter().map(|bundle| bundle.manifest()) {
                drop(fs::remove_file(self.root.join(manifest.path())));
                drop(fs::remove_dir_all(self.root.join(manifest.content_path())));
            }
            drop((!had_file).then(|| fs::remove_file(self.root.join(&path))));
        }
        written.map(|()| !had_file || !new.is_empty())
    }

    /// Two imports of one version may spell it differently, and the first one stands.
    fn are_one_import(&self, one: &Bundle, other: &Bundle) -> bool {
        let source = |bundle: &Bundle| {
            let mut config = bundle.langfuse_config();
            config.shift_remove("promptgate");
            Some((bundle.langfuse_body(&self.settings.limits).ok()?, config))
        };
        one.model() == other.model() && source(one).is_some_and(|it| Some(it) == source(other))
    }
}

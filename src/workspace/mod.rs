//! The files that a team keeps in its own repository. Paths in errors are relative to its root.

mod bundles;
mod import;
mod pins;
mod prompts;
mod pull;
mod skills;
mod snippets;
mod suites;

use std::path::{Path, PathBuf};
use std::{fs, io};

use domain::InputError;
use server::Settings;
use server::platform::settings::{FILE_NAME, Sources};
use walkdir::WalkDir;

pub use bundles::{Frozen, read_manifest_file};
pub use import::files_at;
pub use pins::PINS_FILE;
pub use pull::PulledFile;
pub use skills::{FoundSkill, SkillSearch, Tier};

#[derive(Debug, Clone)]
pub struct Workspace {
    root: PathBuf,
    /// The user's, if the sources' environment names it.
    home: Option<PathBuf>,
    pub settings: Settings,
}

impl Workspace {
    /// The nearest settings file in `folder` or above it, as git finds its repository.
    pub fn find_settings(folder: &Path) -> Option<PathBuf> {
        folder.ancestors().map(|folder| folder.join(FILE_NAME)).find(|file| file.is_file())
    }

    /// Opens the workspace around a settings file or, with none, the one in `folder`.
    pub fn open(
        folder: &Path,
        settings_file: Option<&Path>,
        mut sources: Sources,
    ) -> Result<Self, InputError> {
        let mut root = folder.to_owned();
        if let Some(file) = settings_file.map(|file| folder.join(file)) {
            let name = file.strip_prefix(folder).unwrap_or(&file).display().to_string();
            sources.file =
                Some((name.clone(), read_text(&file).map_err(|error| error.in_file(name))?));
            root = file.parent().unwrap_or(folder).to_owned();
        }
        let variable = |wanted: &str| sources.environment.iter().find(|(name, _)| name == wanted);
        let home = variable("HOME").or(variable("USERPROFILE")).map(|(_, path)| path.into());
        Ok(Self { settings: Settings::load(&sources, &root)?, root, home })
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Writes a file, and any folders above it.
    pub fn write(&self, path: &str, text: &str) -> Result<(), InputError> {
        let file = self.root.join(path);
        let folder = file.parent().unwrap_or(&self.root);
        fs::create_dir_all(folder)
            .and_then(|()| fs::write(&file, text))
            .map_err(|error| InputError::new(error).in_file(path))
    }

    pub fn has(&self, path: &str) -> bool {
        self.root.join(path).exists()
    }

    fn read(&self, path: &str) -> Result<String, InputError> {
        read_inside(&self.root, path)
    }

    fn read_bytes(&self, path: &str) -> Result<Vec<u8>, InputError> {
        let read = confine(&self.root, path).and_then(|file| fs::read(file).map_err(describe));
        read.map_err(|error| error.in_file(path))
    }

    fn read_optional<T>(
        &self,
        path: &str,
        parse: fn(&str) -> Result<T, InputError>,
    ) -> Result<Option<T>, InputError> {
        let read = || parse(&self.read(path)?).map_err(|error| error.in_file(path));
        self.has(path).then(read).transpose()
    }

    /// The files below a folder, as sorted paths relative to that folder. Hidden ones are left out.
    fn list(&self, folder: &str) -> Result<Vec<String>, InputError> {
        self.list_to_depth(folder, usize::MAX)
    }

    fn list_to_depth(&self, folder: &str, depth: usize) -> Result<Vec<String>, InputError> {
        let path = self.root.join(folder);
        let path = if path.is_symlink() { confine(&self.root, folder) } else { Ok(path) };
        path.and_then(|path| list_files(&path, depth)).map_err(|error| error.in_file(folder))
    }
}

fn read_inside(root: &Path, path: &str) -> Result<String, InputError> {
    confine(root, path).and_then(|file| read_text(&file)).map_err(|error| error.in_file(path))
}

/// A link that leaves the workspace would freeze a file that no review has seen.
fn confine(root: &Path, path: &str) -> Result<PathBuf, InputError> {
    let file = root.join(path).canonicalize().map_err(describe)?;
    if file.starts_with(root.canonicalize().map_err(describe)?) {
        Ok(file)
    } else {
        Err(InputError::new("this is a link to a file outside the workspace"))
    }
}

pub fn read_text(file: &Path) -> Result<String, InputError> {
    fs::read_to_string(file).map_err(describe)
}

fn describe(error: io::Error) -> InputError {
    match error.kind() {
        io::ErrorKind::NotFound => InputError::new("there is no such file"),
        io::ErrorKind::InvalidData => InputError::new("the file is not UTF-8; save it as UTF-8"),
        _ => InputError::new(error),
    }
}

/// Excel and Word keep a `~$` file beside each one that is open.
fn is_hidden(name: &str) -> bool {
    name.starts_with('.') || name.starts_with("~$")
}

fn list_files(folder: &Path, depth: usize) -> Result<Vec<String>, InputError> {
    if !folder.is_dir() {
        return Ok(Vec::new());
    }
    let walk = WalkDir::new(folder).min_depth(1).max_depth(depth).follow_links(true);
    let walk = walk.sort_by_file_name().into_iter();
    let mut files = Vec::new();
    for entry in walk.filter_entry(|entry| !is_hidden(&entry.file_name().to_string_lossy())) {
        let (is_file, path) = match &entry {
            Ok(entry) => (entry.file_type().is_file(), entry.path()),
            // A link to nothing fails only whoever reads it.
            Err(error) => {
                let dangling = error.path().filter(|path| path.is_symlink() && !path.exists());
                (true, dangling.ok_or_else(|| InputError::new(error))?)
            }
        };
        if let (true, Ok(path)) = (is_file, path.strip_prefix(folder)) {
            files
                .push(path.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/"));
        }
    }
    Ok(files)
}

/// A path without its extension, if that is the given one in any letter case.
fn stem<'a>(path: &'a str, extension: &str) -> Option<&'a str> {
    path.rsplit_once('.')
        .filter(|(_, found)| found.eq_ignore_ascii_case(extension))
        .map(|(stem, _)| stem)
}

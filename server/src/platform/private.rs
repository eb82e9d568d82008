//! Keeps the database, the signing key and backups from other accounts, and out of git.
//!
//! What cannot be tightened is left as it is: a mounted secret is read-only, and often not ours.

use std::fs::{self, DirBuilder, File};
use std::io::{self, Write as _};
use std::path::Path;

use tempfile::NamedTempFile;

/// The folder in which a workspace keeps them.
pub const DATA: &str = "data";
/// How the names start of all that promptgate puts there by default.
const OURS: [&str; 9] = [
    "promptgate.db",
    "signing.key",
    "snapshot",
    "runs",
    "usage",
    "backups",
    "demo-",
    ".gitignore",
    ".tmp",
];

/// Makes the folder, or closes the `data` that is there. Returns false, and changes nothing, for
/// a folder that may be someone else's too.
pub fn folder(path: &Path) -> io::Result<bool> {
    if !path.exists() {
        let mut builder = DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true).create(path)?;
    } else if !path.ends_with(DATA) || !holds_only_ours(path) {
        return Ok(false);
    }
    tighten(path, true);
    ignore(path, "*");
    Ok(true)
}

/// Readies the place of a secret file, and closes what is there under its name with any of
/// these endings.
pub fn file(path: &Path, endings: &[&str]) -> io::Result<()> {
    let path = std::path::absolute(path)?;
    let (Some(parent), Some(name)) = (path.parent(), path.file_name()) else { return Ok(()) };
    let (name, is_ours) = (name.to_string_lossy(), folder(parent)?);
    for ending in endings.iter().chain(&[""]) {
        tighten(&parent.join(format!("{name}{ending}")), is_ours);
    }
    if !is_ours && may_be_committed(parent) {
        ignore(parent, &format!("/{name}*"));
    }
    Ok(())
}

/// A secret file, written beside its place. Persisting it makes it appear whole or not at all.
pub(crate) fn draft(path: &Path, content: &[u8]) -> io::Result<NamedTempFile> {
    file(path, &[])?;
    let mut draft = NamedTempFile::new_in(path.parent().unwrap_or(Path::new(".")))?;
    draft.write_all(content)?;
    draft.as_file().sync_all().map(|()| draft)
}

/// Readies the folder of the logs. They hold no text, so a collector may share one that exists.
pub(crate) fn logs(path: &Path, names: &[&str]) -> io::Result<()> {
    if !folder(path)? && may_be_committed(path) {
        names.iter().for_each(|name| ignore(path, &format!("/{name}/")));
    }
    Ok(())
}

fn may_be_committed(folder: &Path) -> bool {
    folder.ends_with(DATA) || folder.ancestors().any(|above| above.join(".git").exists())
}

/// Opens a file for writing, and makes it for its owner alone.
pub(crate) fn options() -> fs::OpenOptions {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.write(true).create(true);
    options
}

fn holds_only_ours(folder: &Path) -> bool {
    let is_ours = |entry: fs::DirEntry| {
        OURS.iter().any(|start| entry.file_name().to_string_lossy().starts_with(start))
    };
    fs::read_dir(folder).is_ok_and(|entries| entries.flatten().all(is_ours))
}

/// Access for a group alone is somebody's choice, and stays unless `always`.
#[cfg(unix)]
pub(crate) fn tighten(path: &Path, always: bool) {
    use std::os::unix::fs::PermissionsExt as _;
    let Ok(mode) = fs::metadata(path).map(|about| about.permissions().mode()) else { return };
    if mode & if always { 0o077 } else { 0o007 } != 0
        && let Err(error) = fs::set_permissions(path, fs::Permissions::from_mode(mode & 0o700))
    {
        tracing::warn!("other accounts can read {}: {error}", path.display());
    }
}

#[cfg(not(unix))]
pub(crate) fn tighten(_: &Path, _: bool) {}

pub(crate) fn ignore(folder: &Path, pattern: &str) {
    let path = folder.join(".gitignore");
    let rules = fs::read_to_string(&path).unwrap_or_default();
    if rules.lines().any(|rule| rule == "*" || rule == pattern) {
        return;
    }
    let gap = if rules.is_empty() || rules.ends_with('\n') { "" } else { "\n" };
    let file = File::options().create(true).append(true).open(&path);
    let line = format!("{gap}{pattern}\n");
    if let Err(error) = file.and_then(|mut file| file.write_all(line.as_bytes())) {
        tracing::debug!("cannot write {}: {error}", path.display());
    }
}

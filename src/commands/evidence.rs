use std::fs::File;
use std::io::{BufRead as _, BufReader, ErrorKind, Write as _};
use std::path::{Path, PathBuf};

use clap::{Args, Subcommand};
use domain::evidence::{
    Checkpoint, EntryFinding, EntryStatus, ExportLine, PublicKey, Verification, Verifier,
};
use domain::release::Reason;
use domain::{InputError, PromptKey, Timestamp};
use engine::input::from_json;
use indicatif::HumanBytes;
use serde_json::json;
use server::features::evidence::{Erased, ErasureRequest, EvidenceStatus, NO_SUCH_ID};
use server::store::PackageQuery;

use crate::client::ApiAnswer;
use crate::failure::{Exit, Failure, Result};
use crate::options::Options;
use crate::output::{self, say};
use crate::workspace::read_text;

#[derive(Subcommand)]
pub enum EvidenceCommand {
    /// Write the log, with the chosen packages and history, as JSON Lines
    Export(ExportArgs),
    /// Verify an export, with no server
    Verify(Verify),
    /// Print the key that verifies exports
    PublicKey,
    /// Print the signed checkpoint, to keep somewhere else for `verify --since`
    Checkpoint,
    /// Show how much is stored, and whether any was lost
    Status,
    /// Delete one user's packages and the cases made of them; a legal hold postpones this
    Erase {
        /// The `userId` that the application sent
        #[arg(long, value_name = "ID")]
        user: String,
        /// Why; it stays in the log, so leave the user's name out
        #[arg(short, long, value_name = "TEXT")]
        message: Reason,
    },
}

impl EvidenceCommand {
    pub async fn run(self, options: &Options) -> Result {
        let only_the_key = matches!(self, Self::PublicKey);
        let describe: fn(&EvidenceStatus) = match self {
            Self::Export(command) => return command.run(options).await,
            Self::Verify(command) => return command.run(options),
            Self::Erase { user, message } => return erase(user, message, options).await,
            Self::PublicKey => |status| output::line(&status.public_key),
            Self::Checkpoint => |status| output::line(status.checkpoint.trim_end()),
            Self::Status => describe_status,
        };
        let status = options.client()?.get("/evidence/status", &()).await?;
        // An old checkpoint must not pass for today's in a script that keeps them.
        if status.print(options, describe).head_verifies || only_the_key {
            return Ok(Exit::Done);
        }
        output::warning("the log's head was tampered with, and nothing new is signed");
        Ok(Exit::No)
    }
}

fn describe_status(status: &EvidenceStatus) {
    let [packages, database] = [status.package_bytes, status.database_bytes]
        .map(|bytes| HumanBytes(bytes.cast_unsigned()));
    say!("{} packages in {packages}; the database takes {database}", status.packages);
    say!(
        "{} entries in the log; {} packages could not be stored (a lower bound)",
        status.log_entries,
        status.gaps
    );
    status.warnings.iter().for_each(output::warning);
}

async fn erase(user_id: String, reason: Reason, options: &Options) -> Result {
    let answer: ApiAnswer<Erased> =
        options.client()?.post("/evidence/erasures", &ErasureRequest { user_id, reason }).await?;
    let Erased { held, .. } = answer.print(options, |&Erased { erased, held, cases }| {
        say!("{erased} packages erased; {held} kept under a legal hold");
        if held > 0 {
            output::line("Those are erased when their hold is lifted.");
        }
        if cases > 0 {
            say!(
                "{cases} case(s) left their suites; `promptgate pull` removes them from a workspace."
            );
        } else if (erased, held) == (0, 0) {
            output::line(NO_SUCH_ID);
        }
    });
    Ok(Exit::done_if(held == 0))
}

#[derive(Args)]
pub struct ExportArgs {
    /// Where to write it
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// From this time on, such as 2026-10-17T00:00:00Z
    #[arg(long, value_name = "TIME")]
    from: Option<Timestamp>,
    /// Up to and including this time
    #[arg(long, value_name = "TIME")]
    to: Option<Timestamp>,
    /// Only this prompt
    #[arg(long, alias = "key", value_name = "KEY")]
    prompt: Option<PromptKey>,
    /// Only this request, by its request, correlation or package id
    #[arg(long, value_name = "ID")]
    request: Option<String>,
    /// Only the packages of this `userId`
    #[arg(long, value_name = "ID")]
    user: Option<String>,
    /// Only the packages of this `tenantId`
    #[arg(long, value_name = "ID")]
    tenant: Option<String>,
}

impl ExportArgs {
    async fn run(self, options: &Options) -> Result {
        let client = options.client()?;
        let unwritable = |error: std::io::Error| InputError::new(error).in_file(self.out.display());
        // A broken download leaves nothing, and spoils no earlier export of the same name.
        let folder =
            std::path::absolute(&self.out)?.parent().map(Path::to_owned).unwrap_or_default();
        let mut file = tempfile::NamedTempFile::new_in(folder).map_err(unwritable)?;
        // An unset shell variable must not widen the export to everyone.
        if [&self.request, &self.user, &self.tenant]
            .into_iter()
            .flatten()
            .any(|id| id.trim().is_empty())
        {
            return Err(Failure::bad_input("an id is empty; leave its option out to export all"));
        }
        let query = PackageQuery {
            from: self.from,
            to: self.to,
            prompt_key: self.prompt,
            request: self.request,
            user_id: self.user,
            tenant_id: self.tenant,
            ..PackageQuery::default()
        };
        let mut bytes = 0;
        let write = |chunk: &[u8]| {
            bytes += chunk.len() as u64;
            Ok(file.write_all(chunk).map_err(unwritable)?)
        };
        client.download("/evidence/export", &query, write).await?;
        file.persist(&self.out).map_err(|error| unwritable(error.error))?;
        if options.json {
            output::json(&json!({ "file": self.out, "bytes": bytes }));
        } else {
            say!("wrote {} ({})", self.out.display(), HumanBytes(bytes));
        }
        Ok(Exit::Done)
    }
}

#[derive(Args)]
pub struct Verify {
    /// An export
    file: PathBuf,
    /// The public key, or a file that holds it
    #[arg(long)]
    key: String,
    /// An earlier export or checkpoint, which this log must extend
    #[arg(long, value_name = "FILE")]
    since: Option<PathBuf>,
    /// List every entry, and not only those that are missing or altered
    #[arg(long)]
    all: bool,
}

impl Verify {
    fn run(self, options: &Options) -> Result {
        // Every key has a `+`, so a text with none was meant as a file.
        let key = if Path::new(&self.key).is_file() || !self.key.contains('+') {
            read_text(Path::new(&self.key)).map_err(|error| error.in_file(&self.key))?
        } else {
            self.key.clone()
        };
        let key: PublicKey =
            key.parse().map_err(|error| Failure::bad_input(format!("--key: {error}")))?;
        let earlier = self.since.as_deref().map(last_note).transpose()?;
        let unsigned = || {
            let file = self.since.clone().unwrap_or_default();
            InputError::new("there is no checkpoint here that the key has signed")
                .in_file(file.display())
        };
        let since =
            earlier.as_ref().map(|note| key.stated_in(note).ok_or_else(unsigned)).transpose()?;

        let mut entries = Vec::new();
        let mut verifier =
            Verifier::new(&key, since, |finding: EntryFinding| match finding.status {
                EntryStatus::Intact | EntryStatus::DeletedByPolicy if !self.all => {}
                _ if options.json => entries.push(finding),
                status => output::line(
                    format!(
                        "entry {}: {status} {}",
                        finding.index,
                        finding.package_id.unwrap_or_default().escape_debug()
                    )
                    .trim_end(),
                ),
            });
        each_line(&self.file, |line| verifier.read(line))?;
        let result = verifier.finish().map_err(|error| error.in_file(self.file.display()))?;
        // The keys that came after the given one are known only now.
        let is_signed = |note: &String| {
            result.later_keys.iter().chain([&key]).any(|it| it.open(note).is_some())
        };
        if result.verified && !earlier.as_ref().is_none_or(is_signed) {
            return Err(unsigned().into());
        }
        if options.json {
            let mut answer = json!(result);
            answer["entries"] = json!(entries);
            output::json(&answer);
        } else {
            describe(&result, since);
        }
        Ok(Exit::done_if(result.verified))
    }
}

fn each_line(
    file: &Path,
    mut read: impl FnMut(&str) -> std::result::Result<(), InputError>,
) -> Result<()> {
    let lines = BufReader::new(
        File::open(file).map_err(|error| InputError::new(error).in_file(file.display()))?,
    )
    .lines();
    for (number, line) in (1..).zip(lines) {
        let unreadable = |error: std::io::Error| match error.kind() {
            ErrorKind::InvalidData => {
                InputError::new("this is not UTF-8: it is truncated, or saved in another encoding")
            }
            _ => InputError::new(error),
        };
        let done = line.map_err(unreadable).and_then(|line| read(&line));
        done.map_err(|error| error.on_line(number).in_file(file.display()))?;
    }
    Ok(())
}

/// The checkpoint at the end of an export, or in a file of its own.
fn last_note(file: &Path) -> Result<String> {
    let mut note = String::new();
    each_line(file, |line| {
        match line.trim_start_matches('\u{feff}') {
            json if json.starts_with('{') => {
                if let Ok(ExportLine::Checkpoint { note: last }) = from_json(json) {
                    note = last;
                }
            }
            text => note.extend([text, "\n"]),
        }
        Ok(())
    })?;
    Ok(note)
}

fn describe(result: &Verification, since: Option<Checkpoint>) {
    let Verification { intact, deleted_by_policy, missing, altered, selection, .. } = result;
    say!("Selected: {selection}");
    say!(
        "{intact} intact, {deleted_by_policy} deleted by policy, {missing} missing, \
         {altered} altered"
    );
    result.later_keys.iter().for_each(|key| say!("Rotated to: {key}"));
    result.faults.iter().for_each(|fault| say!("Fault: {fault}"));
    match (result.checkpoint.filter(|_| result.verified), since) {
        (None, _) => output::line("NOT VERIFIED"),
        (Some(now), Some(then)) => say!(
            "VERIFIED: a log of {} entries, which extends the earlier one of {}",
            now.size,
            then.size
        ),
        (Some(now), None) => say!(
            "VERIFIED: a log of {} entries. Only --since shows whether it was cut or rewritten",
            now.size
        ),
    }
}

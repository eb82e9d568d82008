//! One module for each group of commands. They parse, call and print; the rules are elsewhere.

pub mod access;
pub mod approval;
pub mod backup;
pub mod bundle;
pub mod diff;
pub mod evaluation;
pub mod evidence;
pub mod follow;
pub mod import;
pub mod init;
pub mod keys;
pub mod pins;
pub mod prompt;
pub mod pull;
pub mod push;
pub mod quality;
pub mod release;
pub mod replay;
pub mod review;
pub mod rollback;
pub mod rollout;
pub mod serve;
pub mod shadow;
pub mod ship;
pub mod status;

use domain::release::Reason;
use domain::{InputError, Scope};

#[derive(clap::Args)]
pub struct InScope {
    /// The environment or tenant
    #[arg(long, value_name = "SCOPE", default_value_t)]
    registry_scope: Scope,
}

/// Reads `--message`. An empty one is most often a shell variable that was never set.
fn message(text: &str) -> Result<Reason, InputError> {
    let reason: Reason = text.parse()?;
    if reason.as_str().is_empty() {
        return Err(InputError::new("the message is empty; say what changes, or why"));
    }
    Ok(reason)
}

//! One module for each group of commands. They parse, call and print; the rules are elsewhere.

pub mod access;
pub mod bundle;
pub mod evaluation;
pub mod init;
pub mod prompt;
pub mod push;
pub mod release;
pub mod rollback;
pub mod serve;
pub mod status;

use domain::Scope;

#[derive(clap::Args)]
pub struct InScope {
    /// The environment or tenant
    #[arg(long, value_name = "SCOPE", default_value_t)]
    registry_scope: Scope,
}

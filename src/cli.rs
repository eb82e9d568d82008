//! The commands. Each one's options are beside its code.

use clap::{CommandFactory as _, Parser, Subcommand};
use clap_complete::Shell;
use domain::release::ReviewVerdict;

use crate::commands::{
    access, approval, backup, bundle, diff, evaluation, evidence, follow, import, init, keys, pins,
    prompt, pull, push, quality, release, replay, review, rollback, rollout, serve, shadow, ship,
    status,
};
use crate::failure::{Exit, Result};
use crate::options::Options;
use crate::{demo, examples, output};

/// Release control for LLM prompts: freeze, evaluate, canary and roll back a prompt like code.
#[derive(Parser)]
#[command(
    version,
    after_help = "Commands that talk to a server read PROMPTGATE_URL and PROMPTGATE_TOKEN.\n\
                  Exit codes: 0 done, 1 the answer is no, 2 bad usage or input, 3 server or database unreachable."
)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten)]
    pub options: Options,
}

#[derive(Subcommand)]
pub enum Command {
    /// Run the server with a sample prompt, in a folder of its own
    Demo(demo::Demo),
    /// Run the server, and register the workspace's bundles
    Serve(serve::Serve),
    /// Start a workspace in this folder
    Init(init::Init),
    /// Pin, freeze, push and evaluate an edited prompt, and start its guarded canary
    Ship(ship::ShipArgs),
    /// Write the hash of every prompt, snippet, skill and axis to prompts/pins.json
    Pin(pins::PinArgs),
    /// List drift from the pins, compile every prompt, and verify the frozen bundles
    Check(pins::CheckArgs),
    /// Show the messages that a prompt gives, with no server
    Render(prompt::Render),
    /// Run the six phases of assembly on a JSON input from standard input
    Assemble(prompt::Assemble),
    /// Freeze a prompt into a hashed bundle
    Freeze(bundle::FreezeArgs),
    /// Verify manifests, and their content where it lies beside them
    VerifyManifest(bundle::VerifyManifest),
    /// Compare two versions, word by word
    Diff(diff::Diff),
    /// Upload the workspace's bundles, suites and policies
    Push(push::PushArgs),
    /// Fetch the bundles, cases and policies that the console made
    Pull(pull::Pull),
    /// Run a prompt's suite on a version and on the live one, and wait for the result
    Eval(evaluation::Eval),
    /// Add a sealed request to its prompt's suite
    AddCase(replay::AddCase),
    /// Have a version answer a period's sealed requests, and compare the decisions
    Replay(replay::ReplayArgs),
    /// Bring in what another tool made
    #[command(subcommand)]
    Import(import::ImportCommand),
    /// Move a version through the gate, or as an editor ask for that
    Release(release::ReleaseArgs),
    /// Show how a SHADOW version is doing, or set how much traffic it sees
    Shadow(shadow::Shadow),
    /// Show how a canary stands with its guard, and why
    Rollout(rollout::RolloutArgs),
    /// Show each version's scores on real traffic, and each candidate's pairs
    Quality(quality::QualityArgs),
    /// Score an answer, as an application would
    Score(quality::ScoreArgs),
    /// Say which answer of each pair is better, without knowing its version
    Review(review::ReviewPairs),
    /// Show each version, and what it needs next
    Status(status::StatusArgs),
    /// Show who moved what and why, or what was live at some time
    History(status::History),
    /// Stop the canary, or restore an earlier ACTIVE version
    Rollback(rollback::Rollback),
    /// Have a scope give up its own ACTIVE version, and follow the global one again
    Follow(follow::FollowArgs),
    /// List what waits for a second person
    Approvals(approval::Approvals),
    /// Approve someone else's move, waiver, change of policy or emergency
    Approve(approval::ReviewArgs),
    /// Turn a request down, withdraw your own, or disagree with an emergency; no traffic moves
    Reject(approval::ReviewArgs),
    /// End a whole prompt, in every scope
    Archive(release::Archive),
    /// Bring an archived prompt back
    Restore(release::Archive),
    /// Export, verify or erase the sealed evidence
    #[command(subcommand)]
    Evidence(evidence::EvidenceCommand),
    /// Copy the database and the key file, while the server runs or not
    Backup(backup::BackupArgs),
    /// Manage accounts, directly on the database
    #[command(subcommand)]
    User(access::UserCommand),
    /// Manage tokens, directly on the database
    #[command(subcommand)]
    Token(access::TokenCommand),
    /// List or rotate the keys, directly on the key file and the database
    #[command(subcommand)]
    Key(keys::KeyCommand),
    /// Print a completion script for a shell
    Completions {
        /// The shell that will load it
        shell: Shell,
    },
}

impl Cli {
    pub fn described() -> clap::Command {
        examples::add(Self::command())
    }
}

fn completions(shell: Shell) -> Exit {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "promptgate", &mut script);
    output::line(String::from_utf8_lossy(&script).trim_end());
    Exit::Done
}

impl Command {
    pub async fn run(self, options: &Options) -> Result {
        match self {
            Self::Demo(command) => command.run().await,
            Self::Serve(command) => command.run(options).await,
            Self::Init(command) => command.run(options),
            Self::Ship(command) => command.run(options).await,
            Self::Follow(command) => command.run(options).await,
            Self::Pin(command) => command.run(options),
            Self::Check(command) => command.run(options),
            Self::Render(command) => command.run(options),
            Self::Assemble(command) => command.run(),
            Self::Freeze(command) => command.run(options),
            Self::VerifyManifest(command) => Ok(command.run(options)),
            Self::Diff(command) => command.run(options).await,
            Self::Push(command) => command.run(options).await,
            Self::Pull(command) => command.run(options).await,
            Self::Eval(command) => command.run(options).await,
            Self::AddCase(command) => command.run(options).await,
            Self::Replay(command) => command.run(options).await,
            Self::Import(command) => command.run(options).await,
            Self::Release(command) => command.run(options).await,
            Self::Rollout(command) => command.run(options).await,
            Self::Quality(command) => command.run(options).await,
            Self::Score(command) => command.run(options).await,
            Self::Review(command) => command.run(options).await,
            Self::Shadow(command) => command.run(options).await,
            Self::Evidence(command) => command.run(options).await,
            Self::Status(command) => command.run(options).await,
            Self::History(command) => command.run(options).await,
            Self::Rollback(command) => command.run(options).await,
            Self::Approvals(command) => command.run(options).await,
            Self::Approve(command) => command.run(ReviewVerdict::Approve, options).await,
            Self::Reject(command) => command.run(ReviewVerdict::Reject, options).await,
            Self::Archive(command) => command.run("archive", options).await,
            Self::Restore(command) => command.run("restore", options).await,
            Self::Backup(command) => command.run(options).await,
            Self::User(command) => command.run(options).await,
            Self::Token(command) => command.run(options).await,
            Self::Key(command) => command.run(options).await,
            Self::Completions { shell } => Ok(completions(shell)),
        }
    }
}

//! Scopes that have an ACTIVE version of their own: naming them, and ending that.

use clap::Args;
use domain::release::{FollowRequest, LiveAt, Reason};
use domain::{PromptKey, Scope};
use engine::registry::State;
use server::features::release::{Board, BoardQuery};

use crate::client::{Client, RELEASES};
use crate::failure::{Exit, Result};
use crate::options::Options;
use crate::output::say;

#[derive(Args)]
pub struct FollowArgs {
    /// The prompt
    key: PromptKey,
    /// The environment or tenant
    #[arg(long, value_name = "SCOPE")]
    registry_scope: Scope,
    /// Why; kept in the history
    #[arg(short, long, value_name = "TEXT", value_parser = super::message)]
    message: Reason,
}

impl FollowArgs {
    pub async fn run(self, options: &Options) -> Result {
        let request = FollowRequest {
            registry_scope: self.registry_scope,
            prompt_key: self.key,
            reason: self.message,
        };
        let answer = options.client()?.post(&format!("{RELEASES}/follow"), &request).await?;
        answer.print(options, |live: &LiveAt| {
            let version = live.active.as_ref().map_or("nothing", |it| it.prompt_version.as_str());
            say!("{} follows the global scope again, and serves {version}.", live.registry_scope);
        });
        Ok(Exit::Done)
    }
}

/// After a move in the global scope. The move stands, so a failure to ask is no failure of the command.
pub(super) async fn name_scopes_apart(client: &Client, key: &PromptKey) {
    let query = BoardQuery { prompt_key: Some(key.clone()), ..BoardQuery::default() };
    let board = client.get::<Board>(&format!("{RELEASES}/bundles"), &query).await;
    for row in board.iter().flat_map(|board| &board.value.bundles) {
        let (scope, version) = (&row.registry_scope, &row.bundle_version);
        if row.state == State::Active && !scope.is_global() {
            say!(
                "{scope} stays on {version}. `promptgate follow {key} --registry-scope {scope}` ends that."
            );
        }
    }
}

use clap::Args;
use domain::Version;
use domain::release::{BoardRow, Entry, LiveAt};
use domain::{PromptKey, Scope, Timestamp};
use engine::prompt::SnippetPath;
use engine::registry::State;
use engine::text::excerpt;
use serde::{Deserialize, Serialize};
use server::features::authoring::{Snippet, SnippetUse};
use server::features::release::{Board, BoardQuery, HistoryPage, LiveQuery};
use server::store::HistoryQuery;

use crate::client::{ApiAnswer, Client, RELEASES};
use crate::failure::{Exit, Result};
use crate::options::Options;
use crate::output::{self, say};

#[derive(Args)]
pub struct StatusArgs {
    /// Only this prompt
    key: Option<PromptKey>,
    /// Only this environment or tenant
    #[arg(long, value_name = "SCOPE")]
    registry_scope: Option<Scope>,
}

impl StatusArgs {
    pub async fn run(self, options: &Options) -> Result {
        let query =
            BoardQuery { registry_scope: self.registry_scope, prompt_key: self.key, after: None };
        let client = options.client()?;
        let mut answer = whole_board(&client, query.clone()).await?;
        let stale = stale_snippets(&client, options, &answer.value).await?;
        if !stale.is_empty() {
            answer.raw["staleSnippets"] = serde_json::json!(stale);
        }
        let inherited = match query.registry_scope.as_ref().filter(|scope| !scope.is_global()) {
            Some(scope) if !options.json => {
                inherited_rows(&client, scope, query.prompt_key.clone(), &answer.value).await?
            }
            _ => Vec::new(),
        };
        answer.print(options, |board: &Board| {
            if board.gate_bypassed {
                output::line("The gate is bypassed: with `selector: configuration`, the settings name the version that serves.");
            }
            output::table(["PROMPT", "SCOPE", "VERSION", "STATE", "HASH", "EVALUATION", "NEXT"], board.bundles.iter().map(board_row).chain(inherited));
            for StaleSnippet { prompt_key: key, prompt_version: version, path } in &stale {
                say!("{key} {version} is live with an earlier text of {path}. Freeze a new version to take the change.");
            }
        });
        Ok(Exit::Done)
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct StaleSnippet {
    prompt_key: PromptKey,
    prompt_version: Version,
    path: SnippetPath,
}

/// Beside the workspace's file or, with none, the last text that the server has got.
async fn stale_snippets(
    client: &Client,
    options: &Options,
    board: &Board,
) -> Result<Vec<StaleSnippet>> {
    #[derive(Deserialize)]
    struct Listed {
        snippets: Vec<Snippet>,
    }
    let (workspace, mut stale) = (options.workspace().ok(), Vec::new());
    for Snippet { path, hash, used_by, .. } in
        client.get::<Listed>("/snippets", &()).await?.value.snippets
    {
        let own = workspace.as_ref().map(|it| it.snippet_hash(&path)).transpose()?.flatten();
        let is_shown =
            |it: &SnippetUse| board.bundles.iter().any(|row| row.prompt_key == it.prompt_key);
        let is_stale = |it: &SnippetUse| {
            !it.live_in.is_empty() && it.hash != own.unwrap_or(hash) && is_shown(it)
        };
        for SnippetUse { prompt_key, prompt_version, .. } in used_by.into_iter().filter(is_stale) {
            stale.push(StaleSnippet { prompt_key, prompt_version, path: path.clone() });
        }
    }
    Ok(stale)
}

/// All pages as one.
async fn whole_board(client: &Client, mut query: BoardQuery) -> Result<ApiAnswer<Board>> {
    let path = format!("{RELEASES}/bundles");
    let mut all = client.get::<Board>(&path, &query).await?;
    while let Some(after) = all.value.next.take() {
        query.after = Some(after);
        let page = client.get::<Board>(&path, &query).await?.value;
        all.value.bundles.extend(page.bundles);
        all.value.next = page.next;
    }
    if query.after.is_some() {
        all.raw = serde_json::json!(all.value);
    }
    Ok(all)
}

/// The global releases that answer a scope's requests, for which it has no rows of its own.
async fn inherited_rows(
    client: &Client,
    scope: &Scope,
    prompt_key: Option<PromptKey>,
    own: &Board,
) -> Result<Vec<[String; 7]>> {
    let query = BoardQuery { registry_scope: Some(Scope::global()), prompt_key, after: None };
    let global = whole_board(client, query).await?.value;
    let mut rows = Vec::new();
    for row in global.bundles.iter().filter(|row| row.state.serves()) {
        let prompt_key = row.prompt_key.clone();
        let query = LiveQuery { registry_scope: scope.clone(), prompt_key, at: None };
        let live = client.get::<LiveAt>(&format!("{RELEASES}/live"), &query).await?.value;
        let serving = if row.state == State::Active { live.active } else { live.canary };
        let is_own = |own: &BoardRow| own.prompt_key == row.prompt_key && own.state == row.state;
        if serving.is_some_and(|release| release.prompt_version == row.bundle_version)
            && !own.bundles.iter().any(is_own)
        {
            let [key, _, version, state, hash, evaluation, _] = board_row(row);
            let origin = format!("inherited from {}", row.registry_scope);
            rows.push([key, scope.to_string(), version, state, hash, evaluation, origin]);
        }
    }
    Ok(rows)
}

fn board_row(row: &BoardRow) -> [String; 7] {
    let share = row.canary.iter().map(|canary| format!(" {canary}"));
    let share = share.chain((!row.waivers.is_empty()).then(|| " (waived)".to_owned()));
    let next = match () {
        () if row.archived => "archived".to_owned(),
        () if !row.in_build => "record only".to_owned(),
        () if !row.hash_matches_build => "does not verify".to_owned(),
        () if row.stopped_by_guard.is_some() => "stopped by the guard".to_owned(),
        () => row.next_step.to_string(),
    };
    let as_live =
        || row.pass_rate.map_or("none".to_owned(), |rate| format!("{:.0}% as live", rate * 100.0));
    let quality = row.evidence.as_ref().map(|evidence| evidence.summary.quality);
    [
        row.prompt_key.to_string(),
        row.registry_scope.to_string(),
        row.bundle_version.to_string(),
        std::iter::once(row.state.to_string()).chain(share).collect(),
        row.bundle_hash.short().to_string(),
        quality
            .map_or_else(as_live, |quality| format!("{}/{}", quality.passed, quality.answered())),
        next,
    ]
}

#[derive(Args)]
pub struct History {
    /// Only this prompt
    key: Option<PromptKey>,
    /// Show what was live at this time, such as 2026-10-17T09:30:00Z
    #[arg(long, value_name = "TIME", requires = "key")]
    at: Option<Timestamp>,
    /// How many entries, up to 200
    #[arg(long, value_name = "N", default_value_t = 50)]
    size: usize,
    /// Only this environment or tenant
    #[arg(long, value_name = "SCOPE")]
    registry_scope: Option<Scope>,
}

impl History {
    pub async fn run(self, options: &Options) -> Result {
        let client = options.client()?;
        if let Some((prompt_key, at)) = self.key.clone().zip(self.at) {
            let registry_scope = self.registry_scope.unwrap_or_default();
            let query = LiveQuery { registry_scope, prompt_key, at: Some(at) };
            client.get(&format!("{RELEASES}/live"), &query).await?.print(options, describe_live);
        } else {
            let query = HistoryQuery {
                prompt_key: self.key,
                registry_scope: self.registry_scope,
                size: Some(self.size),
                ..HistoryQuery::default()
            };
            client.get(&format!("{RELEASES}/history"), &query).await?.print(
                options,
                |page: &HistoryPage| {
                    output::table(
                        ["WHEN", "PROMPT", "WHO", "WHAT", "WHY"],
                        page.entries.iter().map(history_row),
                    );
                },
            );
        }
        Ok(Exit::Done)
    }
}

fn history_row(entry: &Entry) -> [String; 5] {
    let scope = entry.registry_scope.iter().filter(|scope| !scope.is_global());
    let scope = scope.map(|scope| format!(" in {scope}"));
    [
        entry.recorded_at.readable(),
        std::iter::once(entry.prompt_key.to_string()).chain(scope).collect(),
        entry.actor.clone(),
        entry.headline().to_string() + if entry.applied { "" } else { " (refused)" },
        excerpt(&entry.reason, 70),
    ]
}

fn describe_live(live: &LiveAt) {
    if live.active.is_none() {
        say!("Nothing of {} was live in {} then.", live.prompt_key, live.registry_scope);
    }
    for release in live.active.iter().chain(&live.canary) {
        let Entry { recorded_at, actor, reason, .. } = &release.decision;
        say!("{}, at {} by {actor}: {reason}", release.decision.headline(), recorded_at.readable());
    }
}

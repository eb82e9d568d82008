//! From an edited file to a guarded canary. The server takes the steps after the push.

use clap::Args;
use domain::evaluation::{CaseResult, EvaluationReport};
use domain::push::{Push, PushOutcome, PushReport};
use domain::release::{
    BoardRow, Reason, ReleaseDetail, ShipRequest, Shipment, ShipmentStatus, VersionQuery,
};
use domain::{InputError, PromptKey, Version};
use engine::bundle::Registered;
use engine::freeze::FreezeNote;
use engine::registry::{Canary, Share, State};
use engine::text::excerpt;
use server::Clock;
use server::features::evaluation::{CasePage, CasesQuery};
use server::features::release::{Board, BoardQuery};

use super::InScope;
use super::bundle::{FreezeInputs, local_author};
use super::evaluation::{finish, poll};
use crate::client::{ApiAnswer, Client, RELEASES};
use crate::failure::{Exit, Failure, Result};
use crate::options::Options;
use crate::output::{self, say};
use crate::workspace::Workspace;

const SHOWN_CASES: usize = 10;

#[derive(Args)]
pub struct ShipArgs {
    /// The prompt
    key: PromptKey,
    /// What this version changes; kept in the history
    #[arg(short, long, value_name = "TEXT", value_parser = super::message)]
    message: Reason,
    /// Its name [default: the one that this content has, or else the next free vN]
    #[arg(long, value_name = "NAME")]
    version: Option<Version>,
    /// Hold the canary at this share [default: the guard grows it, in the policy's steps]
    #[arg(long, value_name = "N")]
    percent: Option<Share>,
    #[command(flatten)]
    scope: InScope,
}

impl ShipArgs {
    pub async fn run(self, options: &Options) -> Result {
        let (workspace, client, key) = (options.workspace()?, options.client()?, &self.key);
        let done = |step: &str, what: String| {
            if !options.json {
                say!("{step:10} {what}");
            }
        };
        let suite = workspace.suite(key)?;
        let registered = self.freeze(&workspace, &self.known_versions(&client).await?)?;
        let (version, hash) =
            (registered.manifest().bundle_version.clone(), registered.manifest().bundle_hash);
        done("Frozen", format!("{key} {version} as {}", hash.short()));

        let has_suite = suite.cases.is_some() || suite.policy.is_some();
        let push = Push {
            bundles: vec![registered.to_upload()],
            suites: has_suite.then_some(suite).into_iter().collect(),
        };
        let pushed: PushReport = client.post("/push", &push).await?.value;
        let cases =
            pushed.suites.first().map(|it| format!(", with a suite of {} cases", it.case_count));
        done("Pushed", format!("{version}{}", cases.unwrap_or_default()));
        if pushed.suites.iter().any(|suite| suite.policy == PushOutcome::Pending) {
            output::warning(
                "the changed policy waits for a second admin, and the present one applies",
            );
        }

        let release = VersionQuery {
            registry_scope: self.scope.registry_scope,
            prompt_key: self.key,
            prompt_version: version,
        };
        let VersionQuery { registry_scope, prompt_key, prompt_version } = release.clone();
        let request = ShipRequest {
            registry_scope,
            prompt_key,
            prompt_version,
            rationale: self.message,
            canary_percent: self.percent,
        };
        let shipment: ApiAnswer<Shipment> = client.post("/shipments", &request).await?;
        if shipment.value.status == ShipmentStatus::Evaluating {
            done("Evaluating", "The server goes on even if you stop waiting.".to_owned());
        }
        let shipment = follow(&client, &release, shipment).await?;
        if options.json {
            output::json(&shipment.raw);
        } else {
            describe(&client, &release, &shipment.value).await?;
        }
        Ok(Exit::done_if(matches!(
            shipment.value.status,
            ShipmentStatus::Shipped | ShipmentStatus::Shadowing
        )))
    }

    /// The console may have made versions that the workspace has not pulled.
    async fn known_versions(&self, client: &Client) -> Result<Vec<BoardRow>> {
        let query = BoardQuery {
            registry_scope: Some(Default::default()),
            prompt_key: Some(self.key.clone()),
            after: None,
        };
        let board = client.get_if_any::<Board>(&format!("{RELEASES}/bundles"), &query).await?;
        Ok(board.map(|board| board.bundles).unwrap_or_default())
    }

    /// Pins the prompt's files. Content that is frozen already keeps its name, so a second run carries on.
    fn freeze(&self, workspace: &Workspace, on_server: &[BoardRow]) -> Result<Registered> {
        let (key, frozen) = (&self.key, workspace.frozen()?);
        let FreezeInputs { draft, library, .. } = FreezeInputs::read(workspace, key)?;
        let local: Vec<&Registered> = frozen.of(key).collect();
        let mut taken: Vec<&Version> =
            local.iter().map(|it| &it.manifest().bundle_version).collect();
        let parent = taken.last().map(|it| (*it).clone());
        taken.extend(
            on_server
                .iter()
                .map(|row| &row.bundle_version)
                .filter(|it| frozen.get(key, it).is_none()),
        );
        let note = |version: Version| FreezeNote {
            version,
            parent: parent.clone(),
            message: self.message.as_str().to_owned(),
            author: std::env::var("PROMPTGATE_AUTHOR").unwrap_or_else(|_| local_author(workspace)),
            at: Clock::system().now(),
        };
        let free = Version::next_after(taken).map_err(InputError::new)?;
        let bundle = draft.freeze(&library, &note(self.version.clone().unwrap_or(free)))?;
        for section in draft.file.unreached_sections() {
            output::warning(section.in_file(draft.path()));
        }

        let is_retired = |version: &Version| {
            on_server
                .iter()
                .any(|row| row.bundle_version == *version && row.state == State::Retired)
        };
        let is_same = |it: &&Registered| {
            let earlier = it.manifest();
            earlier.bundle_hash == bundle.hash()
                && earlier.rollback_targets == bundle.manifest().rollback_targets
                && !is_retired(&earlier.bundle_version)
        };
        let earlier = match &self.version {
            Some(version) => frozen.get(key, version),
            None => local.iter().copied().rfind(is_same),
        };
        let held = on_server
            .iter()
            .find(|row| row.bundle_version == *bundle.version())
            .map(|row| row.bundle_hash);
        for hash in earlier.map(|it| it.manifest().bundle_hash).into_iter().chain(held) {
            bundle
                .manifest()
                .agrees_with(hash)
                .map_err(|conflict| Failure::new(Exit::No, conflict))?;
        }
        let snippets = bundle.snippets().keys().map(|path| format!("prompts/{path}"));
        workspace.pin_new_files(&snippets.chain([draft.path()]).collect::<Vec<_>>())?;
        match earlier {
            Some(earlier) => Ok(earlier.clone()),
            None => {
                workspace.write_bundle(&bundle)?;
                Ok(Registered::Runnable(bundle.into()))
            }
        }
    }
}

/// Waits for the evaluation. Pairs and approvals can take hours, and the server waits for those.
async fn follow(
    client: &Client,
    release: &VersionQuery,
    mut shipment: ApiAnswer<Shipment>,
) -> Result<ApiAnswer<Shipment>> {
    let path =
        format!("/shipments?{}", serde_urlencoded::to_string(release).map_err(Failure::bad_input)?);
    while shipment.value.status == ShipmentStatus::Evaluating {
        if let Some(id) = shipment.value.evaluations.last() {
            finish(
                client,
                client.get::<EvaluationReport>(&format!("/evaluations/{id}"), &()).await?,
            )
            .await?;
        }
        shipment = poll(client, &path).await?;
    }
    Ok(shipment)
}

async fn describe(client: &Client, release: &VersionQuery, shipment: &Shipment) -> Result<()> {
    let ReleaseDetail { bundle: row, live_version, render_only, .. } =
        client.get(&format!("{RELEASES}/gate"), release).await?.value;
    let (key, version, why) = (&release.prompt_key, &release.prompt_version, &shipment.explanation);
    let scope = &release.registry_scope;
    let [place, flag] = [" in ", " --registry-scope "]
        .map(|words| if scope.is_global() { String::new() } else { format!("{words}{scope}") });
    if let Some(evidence) = &row.evidence {
        let live = evidence.summary.live.zip(evidence.compared_with.as_ref());
        let live = live.map(|(it, version)| {
            format!("; {} won and {} lost against {version}", it.wins, it.losses)
        });
        say!("Evaluated  {}{}", evidence.summary.quality, live.unwrap_or_default());
        describe_lost_cases(client, &evidence.evaluation_reference).await?;
    }
    match (shipment.status, &row.canary) {
        (ShipmentStatus::Shipped, Some(Canary { percent, .. })) => {
            say!(
                "Canary     {version} has {percent} of the traffic{place}, under guard. Follow it with `promptgate rollout {key}{flag}`."
            )
        }
        (ShipmentStatus::Shipped, None) if live_version.as_ref() == Some(version) => {
            say!("Live       {version} answers all traffic{place}.");
            render_only.iter().for_each(output::warning);
        }
        (ShipmentStatus::Shipped, None) => {
            say!("Shipped    {version} had traffic, and is {} now.", row.state)
        }
        (ShipmentStatus::Shadowing | ShipmentStatus::Evaluating, _) => {
            say!(
                "Shadow     {why}. The canary then starts by itself. Follow it with `promptgate quality {key}{flag}`."
            )
        }
        (ShipmentStatus::AwaitingApproval, _) => {
            let request = shipment.execution_key.as_deref().unwrap_or_default();
            say!(
                "Waiting    A second person runs `promptgate approve {request}`. It then goes on, and asks again for each move that needs it."
            );
        }
        (ShipmentStatus::Stopped, _) if shipment.blockers.is_empty() => say!("Stopped    {why}"),
        (ShipmentStatus::Stopped, _) => {
            say!("Stopped    The gate gives {version} no traffic{place}.");
            shipment
                .blockers
                .iter()
                .for_each(|blocker| say!("  {}\n    {}", blocker.code, blocker.remedy));
        }
    }
    Ok(())
}

async fn describe_lost_cases(client: &Client, evaluation: &str) -> Result<()> {
    let path = format!("/evaluations/{evaluation}/cases");
    let lost = client.get::<CasePage>(&path, &CasesQuery::FLIPPED).await?.value.lost();
    for result @ CaseResult { case, candidate, .. } in lost.iter().take(SHOWN_CASES) {
        let (why, answer) = (
            candidate.reason.as_deref().unwrap_or_default(),
            candidate.answer.as_deref().unwrap_or_default(),
        );
        say!(
            "  Lost {}, {:?}: {why}, got {:?}",
            result.name(),
            excerpt(&case.gist(), 60),
            excerpt(answer, 40)
        );
    }
    if lost.len() > SHOWN_CASES {
        say!("  and {} more, which the console lists", lost.len() - SHOWN_CASES);
    }
    Ok(())
}

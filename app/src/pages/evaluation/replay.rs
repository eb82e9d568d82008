//! Starting a replay from the comparison, and following it.

use axum::response::Response;
use domain::evaluation::RunStatus;
use domain::{PromptKey, Scope, Version};
use leptos::prelude::*;
use serde::Deserialize;
use server::Result;
use server::features::evaluation::ReplayRequest;
use server::platform::http::{Caller, Form, Path, Query};
use server::store::{ComparisonQuery, Replay};

use super::report::Progress;
use crate::components::numbers::{FigureList, grouped};
use crate::components::{Card, Heading, Notice, Tone};
use crate::fields::optional;
use crate::links::{self, href};
use crate::page::Page;

#[derive(Deserialize)]
pub struct ReplayLimit {
    #[serde(default)]
    limit: String,
}

pub fn path(id: &str) -> String {
    format!("/evaluations/replays/{id}")
}

pub async fn start(
    page: Page,
    Caller(by): Caller,
    Query(asked): Query<ComparisonQuery>,
    Form(form): Form<ReplayLimit>,
) -> Result<Response> {
    let ComparisonQuery { registry_scope, prompt_key, base, candidate, from, to } = asked;
    let (base, limit) = (Some(base), optional(t!("at-most"), &form.limit)?);
    let request = ReplayRequest { registry_scope, prompt_key, candidate, base, from, to, limit };
    Ok(page.redirect(&path(&page.node.evaluations.start_replay(&by, request).await?.replay_id)))
}

pub async fn cancel(page: Page, Caller(by): Caller, Path(id): Path<String>) -> Result<Response> {
    Ok(page.redirect(&path(&page.node.evaluations.cancel_replay(&by, &id).await?.replay_id)))
}

pub async fn show(page: Page, Path(id): Path<String>) -> Result<Response> {
    let replay = page.node.evaluations.replay(page.viewer()?, &id).await?;
    let page = page.following(replay.status == RunStatus::Running);
    Ok(page.render(t!("replay"), move || view! { <Outcome replay /> }))
}

fn comparison(scope: &Scope, key: &PromptKey, base: &Version, candidate: &Version) -> String {
    let scope = serde_urlencoded::to_string([("registryScope", scope)]).unwrap_or_default();
    format!("{}&{scope}", links::compare(key, base, candidate))
}

#[component]
fn Outcome(replay: Replay) -> impl IntoView {
    let Replay { prompt_key: key, base, candidate, from, to, .. } = &replay;
    let title = t!("replay-of-on", key, base, candidate);
    let lead = t!("sealed-requests-from-to", from = from.readable(), to = to.readable());
    let period = serde_urlencoded::to_string([("from", from), ("to", to)]).unwrap_or_default();
    let link = comparison(&replay.registry_scope, key, base, candidate);
    let link = href(&format!("{link}&{period}"));
    let progress = (replay.status == RunStatus::Running).then(|| {
        let (done, all, path) = (replay.done(), replay.packages, path(&replay.replay_id));
        view! { <Progress done all path /> }
    });
    let fault = replay.fault.as_ref().map(|fault| match replay.status {
        RunStatus::Running | RunStatus::Finished => t!("the-last-failure", fault),
        RunStatus::Incomplete | RunStatus::Cancelled => t!("it-ended-early", fault),
    });
    let entries = [
        (t!("answered"), replay.answered, t!("sealed-as-shadows")),
        (t!("skipped"), replay.skipped, t!("no-input-to-be-had")),
        (t!("failed"), replay.failed, t!("tried-again-by-the-next")),
    ];
    let entries = entries.map(|(name, n, note)| (name, grouped(n as u64), Some(note.to_owned())));
    view! {
        <Heading title lead><a class="button primary" href=link>{t!("open-the-comparison")}</a></Heading>
        {fault.map(|fault| Notice::new(Tone::Warning, fault).view())}
        {progress}
        <Card title=t!("requests")><FigureList entries /></Card>
    }
}

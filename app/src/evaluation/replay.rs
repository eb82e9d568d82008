//! Starting a replay from the comparison, and following it.

use axum::response::Response;
use domain::evaluation::RunStatus;
use domain::{PromptKey, Scope, Version};
use leptos::prelude::*;
use serde::Deserialize;
use server::Result;
use server::access::Caller;
use server::evaluation::{DEFAULT_REPLAYED, MOST_REPLAYED, Replay, ReplayRequest};
use server::evidence::ComparisonQuery;
use server::http::{Form, Path, Query};

use super::report::{Progress, following};
use crate::components::numbers::{FigureList, grouped};
use crate::components::{Card, Heading, Notice, PostForm, Tone};
use crate::links::{self, href, with_query};
use crate::page::Page;
use crate::typed;

#[derive(Deserialize)]
pub struct Typed {
    #[serde(default)]
    limit: String,
}

fn path(id: &str) -> String {
    format!("/evaluations/replays/{id}")
}

pub async fn start(
    page: Page,
    Caller(by): Caller,
    asked: Result<Query<ComparisonQuery>>,
    form: Result<Form<Typed>>,
) -> Response {
    page.attempt(async {
        let ComparisonQuery { registry_scope, prompt_key, base, candidate, from, to } = asked?.0;
        let (base, limit) = (Some(base), typed::optional("At most", &form?.0.limit)?);
        let request =
            ReplayRequest { registry_scope, prompt_key, candidate, base, from, to, limit };
        Ok(page.redirect(&path(&page.services.start_replay(&by, request).await?.replay_id)))
    })
    .await
}

pub async fn cancel(page: Page, Caller(by): Caller, id: Result<Path<String>>) -> Response {
    page.attempt(async {
        Ok(page.redirect(&path(&page.services.cancel_replay(&by, &id?.0).await?.replay_id)))
    })
    .await
}

pub async fn show(page: Page, id: Result<Path<String>>) -> Response {
    page.attempt(async {
        let (replay, may_act) = (page.services.replay(&id?.0).await?, page.may_act());
        let status = replay.status;
        Ok(following(status, page.render("Replay", move || view! { <Outcome replay may_act /> })))
    })
    .await
}

fn comparison(scope: &Scope, key: &PromptKey, base: &Version, candidate: &Version) -> String {
    let scope = serde_urlencoded::to_string([("registryScope", scope)]).unwrap_or_default();
    format!("{}&{scope}", links::compare(key, base, candidate))
}

#[component]
fn Outcome(replay: Replay, may_act: bool) -> impl IntoView {
    let Replay { prompt_key: key, base, candidate, from, to, .. } = &replay;
    let title = format!("Replay of {key} {base} on {candidate}");
    let lead = format!("Sealed requests from {} to {}.", from.readable(), to.readable());
    let period = serde_urlencoded::to_string([("from", from), ("to", to)]).unwrap_or_default();
    let link = comparison(&replay.registry_scope, key, base, candidate);
    let link = href(&format!("{link}&{period}"));
    let progress = (replay.status == RunStatus::Running).then(|| {
        let (done, all, path) = (replay.done(), replay.packages, path(&replay.replay_id));
        view! { <Progress done all path may_act /> }
    });
    let fault = replay.fault.as_ref().map(|fault| match replay.status {
        RunStatus::Running | RunStatus::Finished => format!("The last failure: {fault}"),
        RunStatus::Incomplete | RunStatus::Cancelled => format!("It ended early: {fault}"),
    });
    let entries = [
        ("Answered", replay.answered, "sealed as shadows"),
        ("Skipped", replay.skipped, "no input to be had"),
        ("Failed", replay.failed, "tried again by the next replay"),
    ];
    let entries = entries.map(|(name, n, note)| (name, grouped(n as u64), Some(note.to_owned())));
    view! {
        <Heading title lead><a class="button primary" href=link>"Open the comparison"</a></Heading>
        {fault.map(|fault| Notice::new(Tone::Warning, fault).view())}
        {progress}
        <Card title="Requests"><FigureList entries /></Card>
    }
}

#[component]
pub fn ReplayForm(asked: ComparisonQuery) -> impl IntoView {
    let text = format!(
        "{} answers the requests that {} decided in this period, newest first. Each is one call \
         to its model.",
        asked.candidate, asked.base
    );
    view! {
        <Card title="Replay">
            <p class="muted">{text}</p>
            <PostForm path=with_query("/evaluations/replays", &asked)>
                <div class="row">
                    <button>"Replay this period"</button>
                    <label class="inline">
                        "At most"
                        <input
                            name="limit"
                            type="number"
                            min="1"
                            max=MOST_REPLAYED
                            value=DEFAULT_REPLAYED
                        />
                    </label>
                </div>
            </PostForm>
        </Card>
    }
}

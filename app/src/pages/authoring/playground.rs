//! Several inputs, each answered by two versions side by side.

use std::convert::Infallible;
use std::sync::Arc;

use axum::body::Body;
use axum::response::{Html, IntoResponse as _, Response};
use domain::Version;
use domain::access::Permission;
use domain::evaluation::Case;
use engine::bundle::Bundle;
use engine::input::blank_as_none;
use engine::prepare::PromptInput;
use engine::text::excerpt;
use futures::StreamExt as _;
use leptos::prelude::*;
use serde::Deserialize;
use server::Result;
use server::features::authoring::Candidate;
use server::platform::http::{Form, Query};

use super::answer;
use super::inputs::{self, MOST_INPUTS};
use super::versions::versions_of;
use crate::cards::cases::in_place;
use crate::cards::input::{InputFields, InputForm};
use crate::cards::preview::IslandWords;
use crate::cards::prompt::{PromptTab, PromptTabs};
use crate::components::{Card, Choice, Field, FormOutcome, Heading, Notice, Tone, may};
use crate::islands::RunButton;
use crate::links::{self, href, with_query};
use crate::page::Page;

const PATH: &str = "/playground";
const CASES_OFFERED: usize = 200;

/// The rest of the address, beside the candidate.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct PlaygroundQuery {
    /// The other side. None is the live version.
    #[serde(deserialize_with = "blank_as_none")]
    base: Option<Version>,
    /// How many inputs to show.
    inputs: usize,
    /// Which of them to answer, from 0.
    input: usize,
    case: String,
    package: String,
}

/// One column of answers.
struct PlaygroundSide {
    name: String,
    candidate: Candidate,
    bundle: Arc<Bundle>,
}

/// What the page holds, besides its two sides.
#[derive(Default)]
struct PlaygroundState {
    rows: Vec<InputForm>,
    /// The fields that are of no input.
    typed: InputForm,
    /// As HTML, by input and then by side.
    answers: Vec<String>,
    /// Nothing was asked for, so the browser may put back what it remembers.
    restores: bool,
}

pub async fn show(
    mut page: Page,
    Query(asked): Query<Candidate>,
    Query(query): Query<PlaygroundQuery>,
) -> Result<Response> {
    let loaded = inputs::load(&page, &asked, &query.case, &query.package).await;
    let loaded = loaded.unwrap_or_else(|error| {
        page = page.with_error(&error);
        None
    });
    let restores = loaded.is_none();
    let first = match (loaded, &asked.draft_id) {
        (Some(loaded), _) => loaded,
        (None, Some(id)) => InputForm::of_variables(
            page.node.authoring.draft(page.viewer()?, id).await?.last.sample().unwrap_or_default(),
        ),
        (None, None) => InputForm::default(),
    };
    let mut rows = vec![first];
    rows.resize(query.inputs.clamp(1, MOST_INPUTS), InputForm::default());
    playground(&page, asked, query.base, PlaygroundState { rows, restores, ..Default::default() })
        .await
}

async fn trial(
    page: &Page,
    asked: &Candidate,
    typed: &InputForm,
) -> Result<(Arc<Bundle>, PromptInput)> {
    Ok((page.node.authoring.candidate(page.viewer()?, asked).await?, typed.input()?))
}

/// One side's answer to one input, as it comes.
pub async fn stream(
    page: Page,
    asked: Result<Query<Candidate>>,
    query: Result<Query<PlaygroundQuery>>,
    typed: Result<Form<InputForm>>,
) -> Response {
    let trial = async { trial(&page, &asked?.0, &typed?.0.row(query?.0.input)).await }.await;
    let body = Body::from_stream(answer::html(&page, trial).map(Ok::<_, Infallible>));
    // Without this header, nginx holds the pieces back.
    ([("x-accel-buffering", "no")], Html(body)).into_response()
}

pub async fn submit(
    page: Page,
    Query(asked): Query<Candidate>,
    Query(query): Query<PlaygroundQuery>,
    Form(typed): Form<InputForm>,
) -> Result<Response> {
    let mut state = PlaygroundState { rows: inputs::rows_of(&typed), typed, ..Default::default() };
    let page = match act(&page, &asked, query.base.clone(), &mut state).await {
        Ok(done) => page.saying(done.map(|text| Notice::new(Tone::Good, text))),
        Err(error) => page.with_error(&error),
    };
    playground(&page, asked, query.base, state).await
}

/// Does what the pressed button says. Only a browser without JavaScript runs the inputs here.
async fn act(
    page: &Page,
    asked: &Candidate,
    base: Option<Version>,
    state: &mut PlaygroundState,
) -> Result<Option<String>> {
    page.unless_resumed()?;
    let PlaygroundState { rows, typed, answers, .. } = state;
    match typed.get("then") {
        _ if let Ok(row) = typed.get("remove").parse::<usize>() => {
            if row < rows.len() && rows.len() > 1 {
                rows.remove(row);
            }
        }
        "add" => inputs::add(rows, InputForm::default())?,
        "load" => {
            let loaded = inputs::load(page, asked, typed.get("case"), typed.get("source")).await?;
            loaded.map(|row| inputs::add(rows, row)).transpose()?;
        }
        "case" => {
            let suite = inputs::save_case(page, asked, typed).await?;
            return Ok(Some(t!(
                "saved-as-case-of-the",
                number = suite.case_count,
                instead = in_place(&suite)
            )));
        }
        _ => {
            let (sides, mut runs) = (sides(page, asked, base).await?, Vec::new());
            for row in rows.iter() {
                for side in &sides {
                    runs.push(
                        answer::html(page, trial(page, &side.candidate, row).await)
                            .collect::<String>(),
                    );
                }
            }
            *answers = futures::future::join_all(runs).await;
        }
    }
    Ok(None)
}

/// What was asked for and, if that is something else, the base.
async fn sides(
    page: &Page,
    asked: &Candidate,
    base: Option<Version>,
) -> Result<Vec<PlaygroundSide>> {
    let (authoring, by) = (&page.node.authoring, page.viewer()?);
    let bundle = authoring.candidate(by, asked).await?;
    let live = authoring.candidate(by, &asked.live()).await.ok();
    let base = Candidate { prompt_version: base, ..asked.live() };
    let other = match base.prompt_version {
        Some(_) => Some(authoring.candidate(by, &base).await?),
        None => live.clone(),
    };
    let side = |candidate: Candidate, bundle: Arc<Bundle>| {
        let version = bundle.version();
        let name = match &live {
            _ if candidate.draft_id.is_some() => t!("draft").to_owned(),
            Some(live) if live.version() == version => t!("live-version", version),
            _ => version.to_string(),
        };
        PlaygroundSide { name, candidate, bundle }
    };
    let other =
        other.filter(|other| asked.draft_id.is_some() || other.version() != bundle.version());
    Ok([side(asked.clone(), bundle)].into_iter().chain(other.map(|it| side(base, it))).collect())
}

async fn playground(
    page: &Page,
    asked: Candidate,
    base: Option<Version>,
    state: PlaygroundState,
) -> Result<Response> {
    let (sides, cases) =
        (sides(page, &asked, base.clone()).await?, inputs::cases(page, &asked).await);
    let key = asked.prompt_key.clone();
    let versions = versions_of(page, &key).await?;
    let versions: Vec<String> = versions.iter().map(|it| it.bundle_version.to_string()).collect();
    let title = t!("playground-for-key", key);
    Ok(page.render(&title.clone(), move || {
        let PlaygroundState { rows, typed, answers, restores } = state;
        let back = asked.draft_id.as_ref().map(|id| view! { <a class="button" href=href(&links::draft_for(id, &asked.registry_scope))>{t!("back-to-the-draft")}</a> });
        let (count, mut answers, mut runs) = (rows.len(), answers.into_iter(), Vec::new());
        let trial = |(row, typed): (usize, InputForm)| {
            let side = |(index, side): (usize, &PlaygroundSide)| {
                let id = format!("answer-{row}-{index}");
                runs.push((href(&format!("{}&input={row}", with_query("/playground/answer", &side.candidate))), id.clone()));
                let model = side.bundle.model().model.as_ref().map(ToString::to_string);
                view! {
                    <section class="turn" aria-label=side.name.clone()>
                        <h3>{side.name.clone()} " " <small>{model}</small></h3>
                        <div class="passage" id=id aria-live="polite" inner_html=answers.next().unwrap_or_default() />
                    </section>
                }
            };
            let answers = sides.iter().enumerate().map(side).collect_view();
            let variables = sides.iter().flat_map(|side| side.bundle.variables()).collect();
            let remove = (count > 1).then(|| view! { <button class="quiet" name="remove" value=row>{t!("remove")}</button> });
            view! {
                <Card title=t!("input-number", number = row + 1) aside=remove.into_any()>
                    <div class="trial"><div><InputFields variables typed row /></div> {answers}</div>
                </Card>
            }
        };
        let trials = rows.into_iter().enumerate().map(trial).collect_view();
        let base = base.map(|version| version.to_string()).unwrap_or_default();
        let beside = serde_urlencoded::to_string([("base", &base)]).unwrap_or_default();

        let action = links::action(&format!("{}&{beside}", with_query(PATH, &asked)));
        let known = (!versions.is_empty()).then(|| view! { <PromptTabs key=key.clone() current=PromptTab::Edit above_heading=true /> });
        let picker = (!versions.is_empty()).then(|| view! { <SidePicker asked versions base /> });
        let controls = may(Permission::Edit).then(|| view! {
            <div class="row">
                <RunButton form="trial".to_owned() runs labels=[t!("run"), t!("stop")].map(str::to_owned) />
                <button name="then" value="add">{t!("add-an-input")}</button>
                <small class="muted">{t!("what-reads-as-json-is")}</small>
            </div>
            <Sources cases />
            <SaveCase typed count />
        });
        view! {
            {known}
            <Heading title lead=t!("each-run-calls-the-model")>{back}</Heading>
            <FormOutcome />
            <IslandWords />
            {picker}
            <form id="trial" class="stack" method="post" action=action data-remember=key.to_string() data-restores=restores>
                // Enter presses a form's first button, and the expected answer is where it is typed.
                <button name="then" value="case" hidden />
                <input type="hidden" name="inputs" value=count />
                {trials} {controls}
            </form>
        }
    }))
}

#[component]
fn SidePicker(asked: Candidate, versions: Vec<String>, base: String) -> impl IntoView {
    let (options, chosen) =
        (versions.clone(), asked.prompt_version.map(|it| it.to_string()).unwrap_or_default());
    let own = match asked.draft_id {
        Some(id) => view! { <input type="hidden" name="draftId" value=id /> }.into_any(),
        None => view! { <Field label=t!("version")><Choice name="promptVersion" options chosen blank=t!("the-live-one") /></Field> }.into_any(),
    };
    view! {
        <form class="card search" method="get" action=href(PATH)>
            <input type="hidden" name="promptKey" value=asked.prompt_key.to_string() />
            <input type="hidden" name="registryScope" value=asked.registry_scope.to_string() />
            {own}
            <Field label=t!("beside")><Choice name="base" options=versions chosen=base blank=t!("the-live-one") /></Field>
            <div class="row"><button>{t!("compare")}</button></div>
        </form>
    }
}

#[component]
fn Sources(cases: Vec<Case>) -> impl IntoView {
    let option = |(number, case): (usize, &Case)| view! { <option value=number>{format!("{number}. {}", excerpt(&case.gist(), 70))}</option> };
    let options = (1..).zip(cases.iter().take(CASES_OFFERED)).map(option).collect_view();
    view! {
        <div class="card search">
            <Field label=t!("a-case-of-the-suite")><select name="case"><option value="">{t!("choose-one")}</option>{options}</select></Field>
            <Field label=t!("or-a-sealed-package")><input name="source" placeholder="PKG-…" /></Field>
            <div class="row"><button name="then" value="load">{t!("load-its-input")}</button></div>
        </div>
    }
}

#[component]
fn SaveCase(typed: InputForm, count: usize) -> impl IntoView {
    let checks = ["equals", "contains", "regex"].map(str::to_owned).to_vec();
    let (chosen, expected) = (typed.get("check").to_owned(), typed.get("expected").to_owned());
    let option = |row: usize| view! { <option value=row selected=typed.get("which") == row.to_string()>{row + 1}</option> };
    let options = (0..count).map(option).collect_view();
    view! {
        <div class="card search">
            {(count > 1).then(|| view! { <Field label=t!("which-input")><select name="which">{options}</select></Field> })}
            <Field label=t!("check")><Choice name="check" options=checks chosen /></Field>
            <div class="whole"><Field label=t!("expected-answer")><input name="expected" value=expected /></Field></div>
            <div class="row"><button name="then" value="case">{t!("save-the-input-as-a")}</button></div>
        </div>
    }
}

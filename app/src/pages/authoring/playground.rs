use std::convert::Infallible;
use std::sync::Arc;

use axum::body::Body;
use axum::response::{Html, IntoResponse as _, Response};
use domain::access::Permission;
use domain::access::Principal;
use domain::evaluation::{Case, Expectation};
use domain::push::PushedSuite;
use engine::bundle::Bundle;
use engine::input::from_fields;
use engine::prepare::{PromptInput, prepare};
use engine::text::excerpt;
use futures::StreamExt as _;
use leptos::prelude::*;
use serde::Deserialize;
use server::features::authoring::Candidate;
use server::platform::http::{Caller, Form, Query};
use server::{Error, Result};

use super::answer;
use super::input::{InputFields, InputForm};
use crate::cards::cases::in_place;
use crate::components::{Card, Choice, Field, FormOutcome, Heading, Notice, Tone, may};
use crate::islands::RunButton;
use crate::links::{self, href, with_query};
use crate::page::Page;

const PATH: &str = "/playground";
const CASES_OFFERED: usize = 200;
const LEAD: &str = "Each run calls the model. It moves no traffic and is not sealed.";

/// Where the input comes from, if not from the keyboard.
#[derive(Deserialize)]
pub struct InputSource {
    case: Option<usize>,
    package: Option<String>,
}

pub async fn show(
    page: Page,
    Caller(by): Caller,
    Query(asked): Query<Candidate>,
    Query(source): Query<InputSource>,
) -> Result<Response> {
    let (page, typed) = match load(&page, &by, &asked, source).await {
        Ok((input, package)) => (page, InputForm::of(input, package)),
        Err(error) => (page.with_error(&error), InputForm::default()),
    };
    playground(&page, asked, typed, Vec::new()).await
}

/// The input, and the package that it came from.
async fn load(
    page: &Page,
    by: &Principal,
    asked: &Candidate,
    source: InputSource,
) -> Result<(PromptInput, Option<String>)> {
    if let Some(id) = source.package {
        let content = page.node.log.package_to_copy(by, id.trim()).await?.package.content;
        let content = content.ok_or_else(|| Error::invalid("this package keeps hashes only"))?;
        return Ok((from_fields(content.input)?, Some(id)));
    }
    if let Some(number) = source.case {
        let bundle = page.node.authoring.candidate(page.viewer()?, asked).await?;
        let found = cases(page, asked)
            .await
            .get(number.wrapping_sub(1))
            .map(|case| (case.asked_of(&bundle), case.package.clone()));
        return found.ok_or_else(|| Error::invalid(format!("the suite has no case {number}")));
    }
    let Some(id) = &asked.draft_id else { return Ok(Default::default()) };
    let variables = page.node.authoring.draft(page.viewer()?, id).await?.last.sample()?;
    Ok((PromptInput { variables, ..Default::default() }, None))
}

/// None for a prompt that is only a draft so far.
async fn cases(page: &Page, asked: &Candidate) -> Vec<Case> {
    let suite = async { page.node.prompts.suite(page.viewer()?, &asked.prompt_key).await }.await;
    suite.ok().and_then(|suite| suite.cases).unwrap_or_default()
}

async fn trial(
    page: &Page,
    asked: &Candidate,
    typed: &InputForm,
) -> Result<(Arc<Bundle>, PromptInput)> {
    Ok((page.node.authoring.candidate(page.viewer()?, asked).await?, typed.input()?))
}

/// One side's answer, as it comes.
pub async fn stream(
    page: Page,
    asked: Result<Query<Candidate>>,
    typed: Result<Form<InputForm>>,
) -> Response {
    let trial = async { trial(&page, &asked?.0, &typed?.0).await }.await;
    let body = Body::from_stream(answer::html(&page, trial).map(Ok::<_, Infallible>));
    // Without this header, nginx holds the pieces back.
    ([("x-accel-buffering", "no")], Html(body)).into_response()
}

/// Saves the input as a case or, without JavaScript, runs both sides.
pub async fn submit(
    page: Page,
    Caller(by): Caller,
    Query(asked): Query<Candidate>,
    Form(typed): Form<InputForm>,
) -> Result<Response> {
    if let Err(refusal) = page.unless_resumed() {
        return playground(&page.with_error(&refusal), asked, typed, Vec::new()).await;
    }
    if typed.get("then") == "case" {
        let page = match save_case(&page, &by, &asked, &typed).await {
            Ok(suite) => {
                let saved =
                    format!("Saved as case {} of the suite{}.", suite.case_count, in_place(&suite));
                page.saying(Notice::new(Tone::Good, saved))
            }
            Err(error) => page.with_error(&error),
        };
        return playground(&page, asked, typed, Vec::new()).await;
    }
    let (mut runs, live) = (Vec::new(), asked.live());
    for side in [&asked, &live].into_iter().take(sides(&page, &asked).await?.len()) {
        runs.push(answer::html(&page, trial(&page, side, &typed).await).collect::<String>());
    }
    playground(&page, asked, typed, futures::future::join_all(runs).await).await
}

async fn save_case(
    page: &Page,
    by: &Principal,
    asked: &Candidate,
    typed: &InputForm,
) -> Result<PushedSuite> {
    let (bundle, input) = trial(page, asked, typed).await?;
    prepare(&bundle, &input, &page.node.settings.limits)?;
    let expected = Some(typed.get("expected").trim().to_owned()).filter(|text| !text.is_empty());
    let expected =
        expected.ok_or_else(|| Error::invalid("Expected answer: say what a good answer is"))?;
    let expect = match typed.get("check") {
        "contains" => Expectation { contains: Some(expected), ..Expectation::default() },
        "regex" => Expectation { regex: Some(expected), ..Expectation::default() },
        _ => Expectation::equals(&expected),
    };
    page.node.evaluations.add_cases(by, &asked.prompt_key, vec![typed.case(expect)?]).await
}

/// What was asked for and, if that is something else, the live version.
async fn sides(page: &Page, asked: &Candidate) -> Result<Vec<(String, Candidate, Arc<Bundle>)>> {
    let bundle = page.node.authoring.candidate(page.viewer()?, asked).await?;
    let live = page.node.authoring.candidate(page.viewer()?, &asked.live()).await.ok();
    let is_live = asked.draft_id.is_none()
        && live.as_ref().is_some_and(|it| it.version() == bundle.version());
    let live = live.map(|bundle| (format!("Live {}", bundle.version()), asked.live(), bundle));
    let name =
        if asked.draft_id.is_some() { "Draft".to_owned() } else { bundle.version().to_string() };
    Ok((!is_live).then(|| (name, asked.clone(), bundle)).into_iter().chain(live).collect())
}

async fn playground(
    page: &Page,
    asked: Candidate,
    typed: InputForm,
    answers: Vec<String>,
) -> Result<Response> {
    let (sides, cases) = (sides(page, &asked).await?, cases(page, &asked).await);
    let title = format!("Playground for {}", asked.prompt_key);
    Ok(page.render(&title.clone(), move || {
        let back = match &asked.draft_id {
            Some(id) => (href(&links::draft(id)), "Back to the draft"),
            None => (href(&links::prompt(&asked.prompt_key)), "Back to the prompt"),
        };
        let variables = sides.iter().flat_map(|(.., bundle)| bundle.variables()).collect();
        let runs = sides.iter().enumerate().map(|(index, (_, side, _))| {
            (href(&with_query("/playground/answer", side)), format!("answer-{index}"))
        });
        let runs: Vec<(String, String)> = runs.collect();
        let side = |(index, (name, _, bundle)): (usize, &(String, Candidate, Arc<Bundle>))| {
            let model = bundle.model().model.as_ref().map(|model| view! { <small class="muted">{model.to_string()}</small> });
            let waiting = r#"<p class="muted">The answer appears here.</p>"#;
            let html = answers.get(index).map_or(waiting, String::as_str).to_owned();
            view! { <Card title=name.clone() aside=model.into_any()><div id=format!("answer-{index}") aria-live="polite" inner_html=html /></Card> }
        };
        let sides = sides.iter().enumerate().map(side).collect_view();
        let (action, expectation) = (links::action(&with_query(PATH, &asked)), typed.clone());
        view! {
            <Heading title lead=LEAD><a class="button" href=back.0>{back.1}</a></Heading>
            <FormOutcome />
            <Sources asked cases />
            <form id="trial" class="stack" method="post" action=action>
                // Enter presses a form's first button, and only the expected answer takes Enter.
                <button name="then" value="case" hidden />
                <Card title="Input">
                    <InputFields variables typed />
                    <div class="row">
                        {may(Permission::Edit).then(|| view! { <RunButton form="trial".to_owned() runs /> })}
                        <small class="muted">"What reads as JSON is sent as JSON, and the rest as text."</small>
                    </div>
                </Card>
                <div class="halves">{sides}</div>
                {may(Permission::Edit).then(|| view! { <SaveCase typed=expectation /> })}
            </form>
        }
    }))
}

#[component]
fn Sources(asked: Candidate, cases: Vec<Case>) -> impl IntoView {
    let hidden = [
        ("promptKey", Some(asked.prompt_key.to_string())),
        ("registryScope", Some(asked.registry_scope.to_string())),
        ("draftId", asked.draft_id),
        ("promptVersion", asked.prompt_version.map(|version| version.to_string())),
    ];
    let hidden = hidden.map(|(name, value)| {
        value.map(|value| view! { <input type="hidden" name=name value=value /> })
    });
    let option = |(number, case): (usize, &Case)| view! { <option value=number>{format!("{number}. {}", excerpt(&case.gist(), 70))}</option> };
    let options = (1..).zip(cases.iter().take(CASES_OFFERED)).map(option).collect_view();
    view! {
        <form class="card search" method="get" action=href(PATH)>
            {hidden}
            <Field label="A case of the suite"><select name="case"><option value="">"Choose one"</option>{options}</select></Field>
            <Field label="Or a sealed package"><input name="package" placeholder="PKG-…" /></Field>
            <div class="row"><button>"Load its input"</button></div>
        </form>
    }
}

#[component]
fn SaveCase(typed: InputForm) -> impl IntoView {
    let checks = ["equals", "contains", "regex"].map(str::to_owned).to_vec();
    let (chosen, expected) = (typed.get("check").to_owned(), typed.get("expected").to_owned());
    view! {
        <div class="card search">
            <Field label="Check"><Choice name="check" options=checks chosen /></Field>
            <div class="whole"><Field label="Expected answer"><input name="expected" value=expected /></Field></div>
            <div class="row"><button name="then" value="case">"Save the input as a case"</button></div>
        </div>
    }
}

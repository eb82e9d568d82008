//! Adding, changing or deleting one case.

use axum::response::Response;
use domain::access::Permission;
use domain::evaluation::{Case, Expectation};
use domain::{Digest, InputError, PromptKey};
use engine::authoring::Variable;
use engine::input::{from_yaml, to_yaml};
use leptos::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::json;
use server::features::authoring::Candidate;
use server::features::evaluation::SuiteEdit;
use server::platform::http::{Form, Query};
use server::shared::Seen;
use server::{Error, Result};

use super::suite::show_tests;
use crate::cards::cases::in_place;
use crate::cards::input::{InputFields, InputForm};
use crate::cards::prompt::{CaseSearch, PromptTab, PromptTabs};
use crate::components::{
    Card, Field, FormOutcome, Heading, Notice, PostForm, Select, TextArea, Tone, may,
};
use crate::links::with_query;
use crate::page::Page;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct CaseQuery {
    prompt_key: PromptKey,
    /// By its content, so that a stale page cannot change another. None is a new one.
    case: Option<Digest>,
}

pub async fn show(page: Page, Query(asked): Query<CaseQuery>) -> Result<Response> {
    let cases =
        page.node.prompts.suite(page.viewer()?, &asked.prompt_key).await?.cases.unwrap_or_default();
    let typed = asked.place_in(&cases)?.map(|place| form_of(&cases[place])).unwrap_or_default();
    editor(&page, asked, typed).await
}

pub async fn submit(
    page: Page,
    Query(asked): Query<CaseQuery>,
    Form(typed): Form<InputForm>,
) -> Result<Response> {
    match store(&page, &asked, &typed).await {
        Ok(done) => {
            show_tests(
                &page.saying(Notice::new(Tone::Good, done)),
                CaseSearch::all_of(asked.prompt_key),
                None,
            )
            .await
        }
        Err(error) => editor(&page.with_error(&error), asked, typed).await,
    }
}

impl CaseQuery {
    fn place_in(&self, cases: &[Case]) -> Result<Option<usize>> {
        let gone = || Error::changed(t!("someone-has-changed-or-deleted"));
        self.case
            .map(|digest| cases.iter().position(|it| it.digest() == digest).ok_or_else(gone))
            .transpose()
    }
}

async fn store(page: &Page, asked: &CaseQuery, typed: &InputForm) -> Result<String> {
    page.unless_resumed()?;
    let (node, by, key) = (&page.node, page.viewer()?, &asked.prompt_key);
    let seen = Seen(Some(node.prompts.revision_of(key).await?));
    let mut cases = node.prompts.suite(by, key).await?.cases.unwrap_or_default();
    let Some(place) = asked.place_in(&cases)? else {
        let given = typed.variables();
        let is_lacking = |it: &Variable| it.required && !given.contains_key(&it.name);
        if let Some(Variable { name, .. }) =
            variables_of(page, key).await?.into_iter().find(is_lacking)
        {
            return Err(Error::invalid(t!("the-prompt-needs-a-value", name)));
        }
        let suite = node.evaluations.add_cases(by, key, vec![read(typed, None)?]).await?;
        return Ok(t!(
            "saved-as-case-of-the",
            number = suite.case_count,
            instead = in_place(&suite)
        ));
    };
    let (old, number) = (cases.remove(place), place + 1);
    let done = if typed.get("then") == "delete" {
        t!("case-is-deleted-versions-must", number)
    } else {
        cases.insert(place, read(typed, Some(old))?);
        t!("case-is-saved-versions-must", number)
    };
    let edit = SuiteEdit { cases: Some(cases), replace: true, ..SuiteEdit::of(key) };
    node.evaluations.edit_suite(by, edit, seen).await.map(|_| done)
}

fn form_of(case: &Case) -> InputForm {
    let others = Some(Expectation { equals: None, ..case.expect.clone() })
        .filter(|it| *it != Expectation::default());
    InputForm::of(case.input(), None)
        .with("expected", case.expect.equals.clone().unwrap_or_default())
        .with("checks", others.and_then(|it| to_yaml(&it).ok()).unwrap_or_default())
        .with("family", case.family.clone())
        .with("mustHold", case.must_hold().to_string())
}

/// What the form does not show, or shows unchanged, stays as the case had it.
fn read(typed: &InputForm, old: Option<Case>) -> Result<Case> {
    let checks = from_yaml::<Option<Expectation>>(typed.get("checks"));
    let mut expect = checks
        .map_err(|error: InputError| error.in_file(t!("other-checks-yaml")))?
        .unwrap_or_default();
    let expected = engine::text::unify_newlines(typed.get("expected"));
    // An empty field means no check, except in a case that expects an empty answer.
    let was_expected =
        |text: &String| old.as_ref().is_some_and(|it| it.expect.equals.as_ref() == Some(text));
    let expected =
        Some(expected.into_owned()).filter(|it| !it.trim().is_empty() || was_expected(it));
    expect.equals = expected.or(expect.equals);
    expect.validate()?;
    let mut case = typed.case(expect)?;
    case.package = None;
    if let Some(mut old) = old {
        old.numbers.retain(|name, _| old.variables.get(name) == case.variables.get(name));
        case = match json!(old.input()) == json!(case.input()) {
            true => Case { expect: case.expect, ..old },
            false => Case {
                package: old.package,
                must_hold: old.must_hold,
                cells: old.cells,
                numbers: old.numbers,
                ..case
            },
        };
    }
    case.family = engine::prompt::family_name(typed.get("family"));
    let must_hold = typed.get("mustHold") == "true";
    if must_hold != case.must_hold() {
        case.must_hold = Some(must_hold);
    }
    Ok(case)
}

/// Those of the newest version.
async fn variables_of(page: &Page, key: &PromptKey) -> Result<Vec<Variable>> {
    let (authoring, by) = (&page.node.authoring, page.viewer()?);
    let newest = authoring.prompt(by, key).await?.versions.into_iter().next();
    let newest = Candidate {
        prompt_key: key.clone(),
        registry_scope: Default::default(),
        draft_id: None,
        prompt_version: newest.map(|it| it.bundle_version),
    };
    Ok(authoring.candidate(by, &newest).await.map(|it| it.variables()).unwrap_or_default())
}

async fn editor(page: &Page, asked: CaseQuery, typed: InputForm) -> Result<Response> {
    let key = asked.prompt_key.clone();
    let mut variables = variables_of(page, &key).await?;
    // A case that exists has its own, which a table's header may have spelt in another way.
    variables.retain(|_| asked.case.is_none());
    let title = if asked.case.is_some() { t!("edit-a-case") } else { t!("add-a-case") };
    Ok(page.render(title, move || {
        let [expected, checks, family, chosen] = ["expected", "checks", "family", "mustHold"].map(|name| typed.get(name).to_owned());
        let delete = (asked.case.is_some() && may(Permission::Administer)).then(|| view! {
            <details class="confirm">
                <summary>{t!("delete-the-case")}</summary>
                <div class="row"><button class="danger" name="then" value="delete">{t!("yes-delete-it")}</button></div>
            </details>
        });
        view! {
            <PromptTabs key current=PromptTab::Tests above_heading=true />
            <Heading title />
            <FormOutcome />
            <PostForm path=with_query("/prompts/case", &asked)>
                <Card title=t!("input")><InputFields variables typed /></Card>
                <Card title=t!("what-a-good-answer-is")>
                    <Field label=t!("expected-answer") hint=t!("the-whole-answer-leave-it")><TextArea name="expected" text=expected rows=2 /></Field>
                    <Field label=t!("other-checks-yaml") hint=t!("such-as-contains-regex-json")><TextArea name="checks" text=checks rows=2 /></Field>
                    <div class="fields">
                        <Field label=t!("family") hint=t!("empty-for-quality")><input name="family" value=family /></Field>
                        <Field label=t!("must-hold") hint=t!("once-the-live-version-passes")>
                            <Select name="mustHold" options=[("false", t!("no")), ("true", t!("yes"))] chosen />
                        </Field>
                    </div>
                </Card>
                {may(Permission::Edit).then(|| view! { <div class="row"><button class="primary">{t!("save-the-case")}</button></div> })}
                {delete}
            </PostForm>
        }
    }))
}

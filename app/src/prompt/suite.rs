//! A prompt's cases and policy, and the forms that change them.

use axum::http::HeaderMap;
use axum::response::Response;
use domain::access::Principal;
use domain::bundle::PushOutcome;
use domain::evaluation::{Case, Policy, Suite, SuiteUpload};
use domain::input::to_yaml;
use domain::text::{excerpt, quoted_list};
use domain::{InputError, PromptKey};
use leptos::prelude::*;
use serde::Deserialize;
use server::Result;
use server::access::Caller;
use server::evaluation::SuiteEdit;
use server::http::{Form, Multipart, Query};

use super::detail::{Named, show_with};
use crate::components::numbers::{grouped, percent};
use crate::components::{Card, Field, Notice, PostForm, TextArea, Tone};
use crate::links::{href, with_query};
use crate::page::Page;

const CASES_SHOWN: usize = 50;

#[derive(Deserialize)]
pub struct Typed {
    policy: String,
}

pub async fn upload(
    page: Page,
    Caller(by): Caller,
    headers: HeaderMap,
    asked: Result<Query<Named>>,
    form: Result<Multipart>,
) -> Response {
    page.attempt(async {
        let key = asked?.0.prompt_key;
        match async { store(&page, &by, &key, form?).await }.await {
            Ok(notice) => show_with(&page, &headers, key, Some(notice), None).await,
            Err(error) => {
                show_with(
                    &page.with_status(error.status),
                    &headers,
                    key,
                    Some((&error).into()),
                    None,
                )
                .await
            }
        }
    })
    .await
}

async fn store(page: &Page, by: &Principal, key: &PromptKey, form: Multipart) -> Result<Notice> {
    let services = &page.services;
    let (name, text) = form.file("cases")?;
    let (policy, limits) =
        (services.suite(key).await?.policy.unwrap_or_default(), &services.settings.limits);
    let suite = match name.rsplit('.').next().map(str::to_lowercase).as_deref() {
        Some("jsonl") => Suite::from_json_lines(text, limits),
        Some("csv" | "tsv") => Suite::from_csv(text, &policy, limits),
        _ => Err(InputError::new("expected a .csv, .tsv or .jsonl file")),
    };
    let cases = suite.map_err(|error| error.in_file(name))?.into_cases();
    let lacking = lacking(page, key, &cases).await?;
    let pushed = match form.has("replace") {
        true => services.replace_cases(by, key, cases).await?,
        false => services.add_cases(by, key, cases).await?,
    };
    let count = format!("The suite now has {} cases.", pushed.case_count);
    Ok(match lacking {
        Some(lacking) => Notice::new(Tone::Warning, format!("{count} {lacking}")),
        None => Notice::new(Tone::Good, count),
    })
}

/// Only a warning, since the cases may be for a version that is still to come.
async fn lacking(page: &Page, key: &PromptKey, cases: &[Case]) -> Result<Option<String>> {
    let Some(newest) = page.services.prompt(key).await?.versions.into_iter().next() else {
        return Ok(None);
    };
    let registered = page.services.bundle(key, &newest.bundle_version).await?;
    let variables = registered.bundle().into_iter().flat_map(|bundle| bundle.variables());
    let is_lacking = |name: &String| cases.iter().all(|case| !case.variables.contains_key(name));
    let names =
        quoted_list(variables.filter(|it| it.required).map(|it| it.name).filter(is_lacking));
    let version = newest.bundle_version;
    Ok((!names.is_empty())
        .then(|| format!("But none of this file's has {names}, which {version} needs.")))
}

pub async fn set_policy(
    page: Page,
    Caller(by): Caller,
    headers: HeaderMap,
    asked: Result<Query<Named>>,
    typed: Result<Form<Typed>>,
) -> Response {
    page.attempt(async {
        let (key, Form(typed)) = (asked?.0.prompt_key, typed?);
        let pushed = async {
            let policy =
                Some(Policy::from_yaml(&typed.policy).map_err(|error| error.in_file("Policy"))?);
            page.services.edit_suite(&by, SuiteEdit { policy, ..SuiteEdit::of(&key) }).await
        };
        match pushed.await {
            Ok(suite) => {
                let notice = match suite.policy == PushOutcome::Pending {
                    true => Notice::new(
                        Tone::Warning,
                        "The change waits for a second admin, under Approvals.",
                    ),
                    false => Notice::new(Tone::Good, "The policy is saved."),
                };
                show_with(&page, &headers, key, Some(notice), None).await
            }
            Err(error) => {
                let (page, notice) = (page.with_status(error.status), Notice::from(&error));
                show_with(&page, &headers, key, Some(notice), Some(typed.policy)).await
            }
        }
    })
    .await
}

/// `policy` is what was typed for it, if that was refused.
#[component]
pub fn SuiteCard(suite: SuiteUpload, policy: Option<String>, may_act: bool) -> impl IntoView {
    let (cases, rules) = (suite.cases.unwrap_or_default(), suite.policy.unwrap_or_default());
    let summary = format!(
        "{} cases. The gate asks for at least {}, and for {} of them to pass.",
        grouped(cases.len() as u64),
        rules.min_cases,
        percent(rules.min_pass_rate)
    );
    let path = |route: &str| with_query(route, [("promptKey", &suite.prompt_key)]);
    let item = |case: &Case| {
        let expect = serde_json::json!(case.expect).to_string();
        view! { <li>{excerpt(&case.gist(), 160)} " " <code class="decision">{excerpt(&expect, 80)}</code></li> }
    };
    let items = cases.iter().take(CASES_SHOWN).map(item).collect_view();
    let list = (!cases.is_empty()).then(|| view! {
        <details><summary>"The first cases"</summary><ol class="cases" tabindex="0">{items}</ol></details>
    });
    let upload = may_act.then(|| view! {
        <form class="stack" method="post" enctype="multipart/form-data" action=href(&path("/prompts/suite"))>
            <Field label="Suite file" hint="CSV with a column for each variable and one named expected, or JSON Lines.">
                <input type="file" name="cases" accept=".csv,.tsv,.jsonl" required />
            </Field>
            <div class="row">
                <button>"Upload"</button>
                <label class="inline"><input type="checkbox" name="replace" /> "Replace the present cases"</label>
            </div>
        </form>
    });
    let (open, policy_path) = (policy.is_some(), path("/prompts/policy"));
    let text = policy.or_else(|| to_yaml(&rules).ok()).unwrap_or_default();
    view! {
        <Card title="Suite">
            <p class="muted">{summary}</p>
            {upload}
            {list}
            <details open=open>
                <summary>"The gate's policy"</summary>
                <PostForm path=policy_path>
                    <Field label="Policy"><TextArea name="policy" text rows=12 /></Field>
                    {may_act.then(|| view! { <div class="row"><button>"Save the policy"</button></div> })}
                </PostForm>
            </details>
        </Card>
    }
}

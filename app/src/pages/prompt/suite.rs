//! A prompt's cases and policy, and what their forms do.

use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::{IntoResponse as _, Response};
use domain::PromptKey;
use domain::access::{Permission, Principal};
use domain::evaluation::Case;
use domain::push::PushOutcome;
use engine::text::quoted_list;
use leptos::prelude::*;
use server::Result;
use server::features::evaluation::SuiteEdit;
use server::platform::http::{Caller, Form, Multipart, Query};
use server::shared::Seen;

use super::PromptQuery;
use crate::cards::prompt::{
    CaseSearch, CasesCard, PolicyCard, PolicyForm, PromptTab, PromptTabs, UploadCard,
};
use crate::components::{FormOutcome, Notice, Tone, may};
use crate::links::{self, href};
use crate::page::Page;

pub async fn show(page: Page, Query(search): Query<CaseSearch>) -> Result<Response> {
    show_tests(&page, search, None).await
}

/// `typed` is a policy that was refused.
pub async fn show_tests(
    page: &Page,
    search: CaseSearch,
    typed: Option<PolicyForm>,
) -> Result<Response> {
    let (node, key) = (&page.node, search.prompt_key.clone());
    let page = page.at_revision(node.prompts.revision_of(&key).await?);
    let suite = node.prompts.suite(page.viewer()?, &key).await?;
    let typed = typed.unwrap_or_else(|| PolicyForm::of(&suite.policy.unwrap_or_default()));
    let (cases, providers) =
        (suite.cases.unwrap_or_default(), node.settings.providers.keys().cloned().collect());
    Ok(page.render(&t!("tests-of-key", key), move || {
        let runs = href(&links::of_prompt("/evaluations", &key));
        let upload = may(Permission::Edit).then(|| view! { <UploadCard key=key.clone() /> });
        view! {
            <PromptTabs key=key.clone() current=PromptTab::Tests><a class="button" href=runs>{t!("evaluations")}</a></PromptTabs>
            <FormOutcome />
            <CasesCard cases search />
            {upload}
            <PolicyCard key typed providers />
        }
    }))
}

/// As JSON Lines, which hold all that a case can, and can be uploaded again.
pub async fn download(page: Page, Query(asked): Query<PromptQuery>) -> Result<Response> {
    let cases = page.node.prompts.suite(page.viewer()?, &asked.prompt_key).await?.cases;
    let lines: String =
        cases.iter().flatten().map(|case| serde_json::json!(case).to_string() + "\n").collect();
    let headers = [
        (CONTENT_TYPE, "application/jsonl"),
        (CONTENT_DISPOSITION, "attachment; filename=\"cases.jsonl\""),
    ];
    Ok((headers, lines).into_response())
}

pub async fn upload(
    page: Page,
    Caller(by): Caller,
    seen: Seen,
    Query(asked): Query<PromptQuery>,
    form: Result<Multipart>,
) -> Result<Response> {
    let key = asked.prompt_key;
    let stored = async { store(&page, &by, &key, form?, seen).await }.await;
    let page = stored.map_or_else(|error| page.with_error(&error), |notice| page.saying(notice));
    show_tests(&page, CaseSearch::all_of(key), None).await
}

async fn store(
    page: &Page,
    by: &Principal,
    key: &PromptKey,
    form: Multipart,
    seen: Seen,
) -> Result<Notice> {
    let (node, replace) = (&page.node, form.has("replace"));
    let (name, bytes) = form.file("cases")?;
    let cases =
        node.evaluations.read_suite_file(page.viewer()?, key, name, bytes).await?.into_cases();
    let lacking = lacking(page, key, &cases).await?;
    let edit = SuiteEdit { cases: Some(cases), replace, ..SuiteEdit::of(key) };
    let pushed = node.evaluations.edit_suite(by, edit, seen).await?;
    let mut count = t!("the-suite-now-has-cases", case_count = pushed.case_count);
    if pushed.removed_cases > 0 && !replace {
        count += &t!("the-file-replaced-earlier-case", removed_cases = pushed.removed_cases);
    }
    Ok(match lacking {
        Some(lacking) => Notice::new(Tone::Warning, format!("{count} {lacking}")),
        None => Notice::new(Tone::Good, count),
    })
}

/// Only a warning, since the cases may be for a version that is still to come.
async fn lacking(page: &Page, key: &PromptKey, cases: &[Case]) -> Result<Option<String>> {
    let Some(newest) =
        page.node.authoring.prompt(page.viewer()?, key).await?.versions.into_iter().next()
    else {
        return Ok(None);
    };
    let registered = page.node.prompts.bundle(key, &newest.bundle_version).await?;
    let Some(bundle) = registered.bundle() else { return Ok(None) };
    let variables = bundle.variables().into_iter();
    let is_lacking = |name: &String| {
        cases.iter().all(|case| !case.asked_of(bundle).variables.contains_key(name))
    };
    let names =
        quoted_list(variables.filter(|it| it.required).map(|it| it.name).filter(is_lacking));
    let version = newest.bundle_version;
    Ok((!names.is_empty()).then(|| t!("but-none-of-this-files", names, version)))
}

pub async fn set_policy(
    page: Page,
    Caller(by): Caller,
    seen: Seen,
    Query(asked): Query<PromptQuery>,
    Form(typed): Form<PolicyForm>,
) -> Result<Response> {
    let key = asked.prompt_key;
    let pushed = async {
        page.unless_resumed()?;
        let policy = Some(typed.read()?);
        page.node
            .evaluations
            .edit_suite(&by, SuiteEdit { policy, ..SuiteEdit::of(&key) }, seen)
            .await
    };
    let notice = match pushed.await {
        Ok(suite) if suite.policy == PushOutcome::Pending => {
            Notice::new(Tone::Warning, t!("the-change-waits-for-a"))
        }
        Ok(_) => Notice::new(Tone::Good, t!("the-policy-is-saved")),
        Err(error) => {
            return show_tests(&page.with_error(&error), CaseSearch::all_of(key), Some(typed))
                .await;
        }
    };
    show_tests(&page.saying(notice), CaseSearch::all_of(key), None).await
}

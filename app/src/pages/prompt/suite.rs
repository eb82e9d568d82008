//! What the forms of a prompt's suite do.

use axum::http::HeaderMap;
use axum::response::Response;
use domain::PromptKey;
use domain::access::Principal;
use domain::evaluation::{Case, Policy};
use domain::push::PushOutcome;
use engine::text::quoted_list;
use serde::Deserialize;
use server::Result;
use server::features::evaluation::SuiteEdit;
use server::platform::http::{Caller, Form, Multipart, Query};
use server::shared::Seen;

use super::detail::{PromptQuery, show_with};
use crate::components::{Notice, Tone};
use crate::page::Page;

#[derive(Deserialize)]
pub struct PolicyForm {
    policy: String,
}

pub async fn upload(
    page: Page,
    Caller(by): Caller,
    seen: Seen,
    headers: HeaderMap,
    Query(asked): Query<PromptQuery>,
    form: Result<Multipart>,
) -> Result<Response> {
    let key = asked.prompt_key;
    let stored = async { store(&page, &by, &key, form?, seen).await }.await;
    let page = stored.map_or_else(|error| page.with_error(&error), |notice| page.saying(notice));
    show_with(&page, &headers, key, None).await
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
    let mut count = format!("The suite now has {} cases.", pushed.case_count);
    if pushed.removed_cases > 0 && !replace {
        count += &format!(
            " The file replaced {} earlier case(s) of the same input.",
            pushed.removed_cases
        );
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
    Ok((!names.is_empty())
        .then(|| format!("But none of this file's has {names}, which {version} needs.")))
}

pub async fn set_policy(
    page: Page,
    Caller(by): Caller,
    seen: Seen,
    headers: HeaderMap,
    Query(asked): Query<PromptQuery>,
    Form(typed): Form<PolicyForm>,
) -> Result<Response> {
    let key = asked.prompt_key;
    let pushed = async {
        page.unless_resumed()?;
        let policy =
            Some(Policy::from_yaml(&typed.policy).map_err(|error| error.in_file("Policy"))?);
        page.node
            .evaluations
            .edit_suite(&by, SuiteEdit { policy, ..SuiteEdit::of(&key) }, seen)
            .await
    };
    let notice = match pushed.await {
        Ok(suite) if suite.policy == PushOutcome::Pending => {
            Notice::new(Tone::Warning, "The change waits for a second admin, under Approvals.")
        }
        Ok(_) => Notice::new(Tone::Good, "The policy is saved."),
        Err(error) => {
            return show_with(&page.with_error(&error), &headers, key, Some(typed.policy)).await;
        }
    };
    show_with(&page.saying(notice), &headers, key, None).await
}

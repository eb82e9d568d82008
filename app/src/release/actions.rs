//! The forms of the detail page. One that fails shows the page again with what was typed.

use axum::http::StatusCode;
use axum::response::Response;
use domain::release::{RollbackRequest, ShadowRequest, State, TransitionRequest};
use serde::Deserialize;
use server::access::Caller;
use server::http::{Form, Query};
use server::release::{ArchiveRequest, VersionQuery};
use server::{Error, Result};

use super::show_with;
use crate::components::Notice;
use crate::links;
use crate::page::Page;
use crate::typed::{field, optional};

/// The fields of any of the forms, as text, so that a wrong value can be shown again.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub struct Typed {
    pub reason: String,
    pub target: Option<State>,
    pub percent: String,
    pub tenants: String,
    pub families: String,
    pub guard: bool,
    pub assign: String,
    pub to: Option<String>,
    pub emergency: bool,
    pub waive: bool,
    pub archive: bool,
    pub sample: Option<String>,
    pub cap: String,
}

/// Runs a form's action, which answers with a refusal to show or with None.
async fn submit(
    page: &Page,
    release: Result<Query<VersionQuery>>,
    typed: Result<Form<Typed>>,
    action: impl AsyncFnOnce(VersionQuery, Typed) -> Result<Option<Notice>>,
) -> Result<Response> {
    let (Query(release), Form(typed)) = (release?, typed?);
    let (status, notice) = match action(release.clone(), typed.clone()).await {
        Ok(None) => {
            let detail = links::release(
                &release.registry_scope,
                &release.prompt_key,
                &release.prompt_version,
            );
            return Ok(page.redirect(&format!("{detail}&done=1")));
        }
        Ok(Some(refusal)) => (StatusCode::UNPROCESSABLE_ENTITY, refusal),
        Err(error) => (error.status, Notice::from(&error)),
    };
    show_with(&page.with_status(status), &release, Some(notice), typed).await
}

pub async fn transition(
    page: Page,
    Caller(by): Caller,
    release: Result<Query<VersionQuery>>,
    typed: Result<Form<Typed>>,
) -> Response {
    let services = page.services.clone();
    let action = async move |release: VersionQuery, typed: Typed| {
        let target = typed.target.ok_or_else(|| Error::invalid("target: choose a state"))?;
        let mut request =
            TransitionRequest::new(release.prompt_key, release.prompt_version, target);
        request.registry_scope = release.registry_scope;
        request.rationale = field("Reason", &typed.reason)?;
        (request.waive, request.emergency) = (typed.waive, typed.emergency);
        if target == State::Canary {
            // A guard has a first step to fall back on.
            request.canary_percent = match typed.guard {
                true => optional("Share of traffic", &typed.percent)?,
                false => Some(field("Share of traffic", &typed.percent)?),
            };
            request.guard = Some(typed.guard);
            request.assign = optional("The guard draws", &typed.assign)?.filter(|_| typed.guard);
            request.canary_tenants = Some(typed.tenants.as_str().into());
            request.canary_resource_families = Some(typed.families.as_str().into());
        }
        let receipt = services.transition(&by, &request).await?;
        let blocked = format!("The gate blocked the move to {target}. Nothing changed.");
        Ok((!receipt.applied && receipt.execution_key.is_none())
            .then(|| Notice::refusal(blocked, receipt.blockers.iter().map(ToString::to_string))))
    };
    page.attempt(submit(&page, release, typed, action)).await
}

pub async fn rollback(
    page: Page,
    Caller(by): Caller,
    release: Result<Query<VersionQuery>>,
    typed: Result<Form<Typed>>,
) -> Response {
    let services = page.services.clone();
    let action = async move |release: VersionQuery, typed: Typed| {
        let request = RollbackRequest {
            registry_scope: release.registry_scope,
            prompt_key: release.prompt_key,
            // Named, so that a stale page cannot roll back some other version.
            from_version: Some(release.prompt_version),
            to_version: typed.to.map(|to| field("Back to", &to)).transpose()?,
            reason: field("Reason", &typed.reason)?,
            emergency: typed.emergency,
        };
        let refusals = services.rollback(&by, &request).await?.refusals;
        let reasons = refusals.iter().map(|refusal| refusal.with_explanation());
        Ok((!refusals.is_empty())
            .then(|| Notice::refusal("The rollback was refused. Nothing changed.", reasons)))
    };
    page.attempt(submit(&page, release, typed, action)).await
}

pub async fn limit_shadow(
    page: Page,
    Caller(by): Caller,
    release: Result<Query<VersionQuery>>,
    typed: Result<Form<Typed>>,
) -> Response {
    let services = page.services.clone();
    let action = async move |release: VersionQuery, typed: Typed| {
        let bad_cap = |_| Error::invalid("Daily cap: expected a whole number such as 200");
        let request = ShadowRequest {
            registry_scope: release.registry_scope,
            prompt_key: release.prompt_key,
            prompt_version: release.prompt_version,
            sample_percent: optional("Sample", &typed.sample.unwrap_or_default())?,
            daily_call_cap: optional("Daily cap", &typed.cap).map_err(bad_cap)?,
            reason: field("Reason", &typed.reason)?,
        };
        services.limit_shadow(&by, &request).await.map(|()| None)
    };
    page.attempt(submit(&page, release, typed, action)).await
}

pub async fn archive(
    page: Page,
    Caller(by): Caller,
    release: Result<Query<VersionQuery>>,
    typed: Result<Form<Typed>>,
) -> Response {
    let services = page.services.clone();
    let action = async move |release: VersionQuery, typed: Typed| {
        let request = ArchiveRequest {
            prompt_key: release.prompt_key,
            reason: field("Reason", &typed.reason)?,
        };
        services.set_archived(&by, request, typed.archive).await.map(|_| None)
    };
    page.attempt(submit(&page, release, typed, action)).await
}

//! The forms of the detail page. One that fails shows the page again with what was typed.

use std::sync::Arc;

use axum::http::StatusCode;
use axum::response::Response;
use domain::access::Principal;
use domain::evaluation::{EvaluationRequest, Repeats};
use domain::release::{
    FollowRequest, RollbackRequest, ShadowRequest, TransitionRequest, VersionQuery,
};
use engine::registry::State;
use serde::Deserialize;
use server::features::release::ArchiveRequest;
use server::platform::http::{Caller, Form, Query};
use server::shared::Seen;
use server::{Error, Result};

use super::detail::show_release;
use crate::cards::release::ReleaseForm;
use crate::cards::rollout::GuardMode;
use crate::components::Notice;
use crate::fields::{field, optional};
use crate::links::{self, with_query};
use crate::page::Page;

/// What each of the forms sends.
type Submission = (Page, Caller, Seen, Query<VersionQuery>, Form<ReleaseForm>);

/// Runs a form's action, which answers with a refusal to show or with None.
async fn submit(
    (page, Caller(by), seen, Query(release), Form(typed)): Submission,
    action: impl AsyncFnOnce(
        Page,
        Arc<Principal>,
        Seen,
        VersionQuery,
        ReleaseForm,
    ) -> Result<Option<Notice>>,
) -> Result<Response> {
    let acted = async {
        page.unless_resumed()?;
        action(page.clone(), by, seen, release.clone(), typed.clone()).await
    };
    let page = match acted.await {
        Ok(None) => {
            return Ok(page.redirect(&(with_query("/releases/detail", &release) + "&done=1")));
        }
        Ok(refusal) => page.with_status(StatusCode::UNPROCESSABLE_ENTITY).saying(refusal),
        Err(error) => page.with_error(&error),
    };
    show_release(&page, &release, typed).await
}

pub async fn transition(form: Submission) -> Result<Response> {
    submit(form, async |page, by, seen, release, typed| {
        let target = typed.target.ok_or_else(|| Error::invalid(t!("target-choose-a-state")))?;
        let mut request =
            TransitionRequest::new(release.prompt_key, release.prompt_version, target);
        request.registry_scope = release.registry_scope;
        request.rationale = field(t!("reason"), &typed.reason)?;
        (request.waive, request.emergency) = (typed.waive, typed.emergency);
        if target == State::Canary {
            // A canary that grows has a first step to fall back on.
            request.canary_percent = match typed.guard {
                GuardMode::Grow => optional(t!("share-of-traffic-title"), &typed.percent)?,
                _ => Some(field(t!("share-of-traffic-title"), &typed.percent)?),
            };
            request.hold = typed.guard == GuardMode::Watch;
            request.guard = (!request.hold).then_some(typed.guard == GuardMode::Grow);
            request.assign =
                optional(t!("drawn"), &typed.assign)?.filter(|_| typed.guard != GuardMode::Off);
            request.canary_tenants = Some(typed.tenants.as_str().into());
            request.canary_resource_families = Some(typed.families.as_str().into());
        }
        let receipt =
            page.node.releases.transition(&by, &request, seen, Default::default()).await?;
        let blocked = t!("the-gate-blocked-the-move", target);
        Ok((!receipt.applied && receipt.execution_key.is_none()).then(|| {
            Notice::refusal(
                blocked,
                receipt.blockers.into_iter().map(|it| (it.code.to_string(), it.remedy)),
            )
        }))
    })
    .await
}

pub async fn rollback(form: Submission) -> Result<Response> {
    submit(form, async |page, by, seen, release, typed| {
        let request = RollbackRequest {
            registry_scope: release.registry_scope,
            prompt_key: release.prompt_key,
            // Named, so that a stale page cannot roll back some other version.
            from_version: Some(release.prompt_version),
            to_version: typed.to.map(|to| field(t!("back-to"), &to)).transpose()?,
            reason: field(t!("reason"), &typed.reason)?,
            emergency: typed.emergency,
        };
        let refusals =
            page.node.releases.rollback(&by, &request, seen, Default::default()).await?.refusals;
        let reasons = refusals.iter().map(|refusal| (refusal.to_string(), refusal.explanation()));
        Ok((!refusals.is_empty())
            .then(|| Notice::refusal(t!("the-rollback-was-refused-nothing"), reasons)))
    })
    .await
}

pub async fn limit_shadow(form: Submission) -> Result<Response> {
    submit(form, async |page, by, seen, release, typed| {
        let bad_cap = |_| Error::invalid(t!("daily-cap-expected-a-whole"));
        let request = ShadowRequest {
            registry_scope: release.registry_scope,
            prompt_key: release.prompt_key,
            prompt_version: release.prompt_version,
            sample_percent: optional(t!("sample-title"), &typed.sample.unwrap_or_default())?,
            daily_call_cap: optional(t!("daily-cap"), &typed.cap).map_err(bad_cap)?,
            reason: field(t!("reason"), &typed.reason)?,
        };
        page.node.releases.limit_shadow(&by, &request, seen).await.map(|()| None)
    })
    .await
}

pub async fn follow(form: Submission) -> Result<Response> {
    submit(form, async |page, by, seen, release, typed| {
        let VersionQuery { registry_scope, prompt_key, .. } = release;
        let request = FollowRequest {
            registry_scope,
            prompt_key,
            reason: field(t!("reason"), &typed.reason)?,
        };
        page.node.releases.follow(&by, &request, seen).await.map(|()| None)
    })
    .await
}

pub async fn archive(form: Submission) -> Result<Response> {
    submit(form, async |page, by, seen, release, typed| {
        let request = ArchiveRequest {
            prompt_key: release.prompt_key,
            reason: field(t!("reason"), &typed.reason)?,
        };
        let archived = typed.archive == Some(true);
        page.node.releases.set_archived(&by, request, archived, seen).await.map(|_| None)
    })
    .await
}

#[derive(Deserialize)]
pub struct RunForm {
    #[serde(default)]
    repeats: String,
}

pub async fn evaluate(
    page: Page,
    Caller(by): Caller,
    Query(asked): Query<VersionQuery>,
    Form(form): Form<RunForm>,
) -> Result<Response> {
    let started = async {
        let VersionQuery { registry_scope, prompt_key, prompt_version } = asked.clone();
        let repeats = optional::<Repeats>(t!("repeats"), &form.repeats)?.unwrap_or_default();
        let request = EvaluationRequest { registry_scope, prompt_key, prompt_version, repeats };
        page.node.evaluations.evaluate(&by, &request).await
    };
    match started.await {
        Ok(run) => Ok(page.redirect(&links::evaluation(&run.evaluation.evaluation_id))),
        Err(error) => show_release(&page.with_error(&error), &asked, Default::default()).await,
    }
}

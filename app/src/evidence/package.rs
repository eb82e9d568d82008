use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::{IntoResponse as _, Response};
use domain::access::Principal;
use domain::evidence::{Package, Provenance};
use leptos::prelude::*;
use serde::Deserialize;
use server::access::Caller;
use server::evidence::{ExportQuery, HoldRequest, PackageView};
use server::http::{Form, Path};
use server::{Error, Result};

use super::custody::Typed;
use super::exchange::{Exchange, OnlyHashes};
use super::facts::{BundleCard, Outcome, PairCard, Reads, RequestCard};
use super::labels::{Caveats, StageBadge};
use super::proof::ProofCard;
use crate::components::{Badge, Card, Heading, Notice, PostForm, ReasonField, Tone};
use crate::evaluation::AddToSuite;
use crate::links::{self, href};
use crate::page::Page;

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Part {
    Request,
    Answer,
}

pub async fn show(page: Page, Caller(by): Caller, id: Result<Path<String>>) -> Response {
    page.attempt(async { show_with(&page, &by, &id?.0, None, String::new()).await }).await
}

pub async fn download(
    page: Page,
    Caller(by): Caller,
    asked: Result<Path<(String, Part)>>,
) -> Response {
    page.attempt(async {
        let Path((id, part)) = asked?;
        let content = page.services.package(&by, &id).await?.package.content;
        let content = content
            .ok_or_else(|| Error::not_found("HASHES_ONLY", "this package keeps hashes only"))?;
        let (disposition, bytes) = match part {
            Part::Request => ("attachment; filename=\"request.json\"", content.request),
            Part::Answer => ("attachment; filename=\"answer.txt\"", content.answer),
        };
        let kind = (CONTENT_TYPE, "application/octet-stream");
        Ok(([kind, (CONTENT_DISPOSITION, disposition)], bytes).into_response())
    })
    .await
}

pub async fn hold(
    page: Page,
    Caller(by): Caller,
    id: Result<Path<String>>,
    typed: Result<Form<Typed>>,
) -> Response {
    page.attempt(async {
        let (Path(id), Form(typed)) = (id?, typed?);
        let placed = async {
            let terms = HoldRequest { package_id: Some(id.clone()), ..typed.terms()? };
            page.services.place_hold(&by, terms).await
        };
        match placed.await {
            Ok(_) => Ok(page.redirect(&links::package(&id))),
            Err(error) => {
                let (page, notice) = (page.with_status(error.status), Notice::from(&error));
                show_with(&page, &by, &id, Some(notice), typed.reason).await
            }
        }
    })
    .await
}

pub async fn show_with(
    page: &Page,
    by: &Principal,
    id: &str,
    notice: Option<Notice>,
    reason: String,
) -> Result<Response> {
    let PackageView { mut package, pair, proof, held, reads } =
        page.services.package(by, id).await?;
    let (descriptor, may_act) = (&package.descriptor, page.may_act());
    let title = format!("{} {}", descriptor.prompt_key, descriptor.prompt_version);
    let altered = "This package is not the one that was sealed. Do not rely on what it says.";
    let altered = (!proof.verified).then(|| Notice::new(Tone::Bad, altered));
    Ok(page.render(&format!("Evidence of {title}"), move || {
        let (id, content) = (package.package_id.clone(), package.content.take());
        let labels = view! { <Labels package=package.clone() held has_text=content.is_some() /> };
        let test = (may_act && content.is_some()).then(|| view! { <AddToSuite id=id.clone() /> });
        let exchange = match content {
            Some(content) => {
                let Package { protocol, hashes, .. } = package;
                view! { <Exchange id=id.clone() content protocol hashes /> }.into_any()
            }
            None => package.hashes.map(|hashes| view! { <OnlyHashes hashes /> }).into_any(),
        };
        let inspection = href(&links::inspection(&id));
        let export = ExportQuery { request: Some(id.clone()), ..ExportQuery::default() };
        view! {
            <Heading title lead=id.clone()>
                {labels}
                <a class="button" href=inspection>"Inspect"</a>
                <a class="button" href=href(&links::export(&export))>"Export this request"</a>
            </Heading>
            {[altered, notice].map(|notice| notice.map(Notice::view))}
            <Outcome package=package.clone() />
            <div class="columns">
                <div class="stack">
                    {exchange}
                    {pair.map(|pair| view! { <PairCard package=package.clone() pair /> })}
                    <Reads reads />
                </div>
                <div class="stack">
                    <RequestCard package=package.clone() />
                    <BundleCard package />
                    {test}
                    <ProofCard proof />
                    <HoldCard id held may_act reason />
                </div>
            </div>
        }
    }))
}

#[component]
fn Labels(package: Package, held: bool, has_text: bool) -> impl IntoView {
    let flags = [
        (package.provenance == Provenance::Observed, Tone::Good, "Observed"),
        (package.replayed.is_some(), Tone::Info, "Replayed"),
        (!has_text, Tone::Neutral, "Hashes only"),
        (held, Tone::Warning, "Held"),
    ];
    let Package { stage, provenance, outcome, .. } = package;
    view! {
        <StageBadge stage />
        <Caveats provenance=Some(provenance) partial=outcome.partial error=outcome.error />
        {flags.map(|(applies, tone, text)| applies.then(|| view! { <Badge tone text /> }))}
    }
}

#[component]
fn HoldCard(id: String, held: bool, may_act: bool, reason: String) -> impl IntoView {
    let state = match held {
        true => "A hold keeps this package from retention and erasure.",
        false => "No hold keeps this package, so retention or an erasure may delete it.",
    };
    let form = (may_act && !held).then(|| {
        view! {
            <PostForm path=links::package(&id)>
                <ReasonField typed=reason />
                <div class="row"><button>"Hold this package"</button></div>
            </PostForm>
        }
    });
    let aside = view! { <a href=href(links::CUSTODY)>"All holds"</a> }.into_any();
    view! { <Card title="Legal hold" aside><p class="muted">{state}</p> {form}</Card> }
}

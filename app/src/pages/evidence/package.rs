use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::{IntoResponse as _, Response};
use domain::access::Permission;
use domain::access::Principal;
use domain::evidence::{Package, Provenance};
use leptos::prelude::*;
use serde::Deserialize;
use server::platform::http::{Caller, Form, Path};
use server::shared::PackageView;
use server::store::{HoldRequest, PackageQuery};
use server::{Error, Result};

use crate::cards::evidence::{
    AddToSuite, AnswerForm, BundleCard, Caveats, CustodyForm, Exchange, OnlyHashes, Outcome,
    PairCard, ProofCard, Reads, RequestCard, StageBadge,
};
use crate::cards::quality::ScoreList;
use crate::components::{
    Badge, Card, FormOutcome, Heading, Notice, PostForm, ReasonField, Tone, may,
};
use crate::links::{self, href};
use crate::page::Page;

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum PackagePart {
    Request,
    Answer,
}

pub async fn show(page: Page, Caller(by): Caller, Path(id): Path<String>) -> Result<Response> {
    show_package(&page, &by, &id, String::new()).await
}

pub async fn download(
    page: Page,
    Caller(by): Caller,
    Path((id, part)): Path<(String, PackagePart)>,
) -> Result<Response> {
    let mut package = page.node.log.package(&by, &id).await?.package;
    let content = package
        .content
        .take()
        .ok_or_else(|| Error::not_found("HASHES_ONLY", t!("this-package-keeps-hashes-only")))?;
    let (name, bytes) = match part {
        PackagePart::Request => ("request.json", content.request),
        PackagePart::Answer => (AnswerForm::of(&package, &content).file_name(), content.answer),
    };
    let (kind, disposition) = (
        (CONTENT_TYPE, "application/octet-stream".to_owned()),
        format!("attachment; filename=\"{name}\""),
    );
    Ok(([kind, (CONTENT_DISPOSITION, disposition)], bytes).into_response())
}

pub async fn hold(
    page: Page,
    Caller(by): Caller,
    Path(id): Path<String>,
    Form(typed): Form<CustodyForm>,
) -> Result<Response> {
    let placed = async {
        page.unless_resumed()?;
        let terms = HoldRequest { package_id: Some(id.clone()), ..typed.terms()? };
        page.node.evidence.place_hold(&by, terms).await
    };
    match placed.await {
        Ok(_) => Ok(page.redirect(&links::package(&id))),
        Err(error) => show_package(&page.with_error(&error), &by, &id, typed.reason).await,
    }
}

pub async fn show_package(
    page: &Page,
    by: &Principal,
    id: &str,
    reason: String,
) -> Result<Response> {
    let PackageView { mut package, pair, proof, held, reads, exports } =
        page.node.log.package(by, id).await?;
    let scores = page.node.quality.scores_of(&package).await?;
    let descriptor = &package.descriptor;
    let title = format!("{} {}", descriptor.prompt_key, descriptor.prompt_version);
    let altered = t!("this-package-is-not-the");
    let altered = (!proof.verified).then(|| Notice::new(Tone::Bad, altered));
    Ok(page.render(&t!("evidence-of-title", title), move || {
        let (id, content) = (package.package_id.clone(), package.content.take());
        let labels = view! { <Labels package=package.clone() held has_text=content.is_some() /> };
        let test = (may(Permission::Edit) && content.is_some()).then(|| view! { <AddToSuite id=id.clone() /> });
        let exchange = match content {
            Some(content) => {
                let (Package { protocol, hashes, .. }, form) =
                    (&package, AnswerForm::of(&package, &content));
                let (protocol, hashes) = (*protocol, *hashes);
                view! { <Exchange id=id.clone() content protocol hashes form /> }.into_any()
            }
            None => package.hashes.map(|hashes| view! { <OnlyHashes hashes /> }).into_any(),
        };
        let inspection = href(&links::inspection(&id));
        let export = PackageQuery { request: Some(id.clone()), ..PackageQuery::default() };
 let export = may(Permission::Audit).then(|| view! { <a class="button" href=href(&links::export(&export))>{t!("export-this-request")}</a> });
        view! {
            <Heading title lead=id.clone()>
                {labels}
                <a class="button" href=inspection>{t!("inspect")}</a>
                {export}
            </Heading>
            {altered.map(Notice::view)} <FormOutcome />
            <Outcome package=package.clone() />
            <div class="columns">
                <div class="stack">
                    {(!scores.is_empty()).then(|| view! { <Card title=t!("scores")><ScoreList scores of_one_answer=true /></Card> })}
                    {exchange}
                    {pair.map(|pair| view! { <PairCard package=package.clone() pair /> })}
                    <Reads reads exports />
                </div>
                <div class="stack">
                    <RequestCard package=package.clone() />
                    <BundleCard package />
                    {test}
                    <ProofCard proof />
                    <HoldCard id held reason />
                </div>
            </div>
        }
    }))
}

#[component]
fn Labels(package: Package, held: bool, has_text: bool) -> impl IntoView {
    let flags = [
        (package.provenance == Provenance::Observed, Tone::Good, t!("observed")),
        (package.replayed.is_some(), Tone::Info, t!("replayed")),
        (!has_text, Tone::Neutral, t!("hashes-only")),
        (held, Tone::Warning, t!("held")),
    ];
    let Package { stage, provenance, outcome, .. } = package;
    view! {
        <StageBadge stage />
        <Caveats provenance=Some(provenance) partial=outcome.partial error=outcome.error />
        {flags.map(|(applies, tone, text)| applies.then(|| view! { <Badge tone text /> }))}
    }
}

#[component]
fn HoldCard(id: String, held: bool, reason: String) -> impl IntoView {
    let state = match held {
        true => t!("a-hold-keeps-this-package"),
        false => t!("no-hold-keeps-this-package"),
    };
    let form = (may(Permission::Administer) && !held).then(|| {
        view! {
            <PostForm path=links::package(&id)>
                <ReasonField typed=reason />
                <div class="row"><button>{t!("hold-this-package")}</button></div>
            </PostForm>
        }
    });
    let aside = may(Permission::Audit)
        .then(|| view! { <a href=href(links::CUSTODY)>{t!("all-holds")}</a> })
        .into_any();
    view! { <Card title=t!("legal-hold") aside><p class="muted">{state}</p> {form}</Card> }
}

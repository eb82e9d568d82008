//! The page of holds, erasure and recorded acts, and what its forms do.

use axum::response::Response;
use leptos::prelude::*;
use serde::Deserialize;
use server::access::Caller;
use server::evidence::{Erased, ErasureRequest, HoldRequest};
use server::http::{Form, Path, Query};
use server::{Error, Result};

use super::acts::Acts;
use super::holds::{ErasureForm, HoldForm, Holds};
use crate::components::{Heading, Notice, Tone};
use crate::links::{self, href};
use crate::page::Page;
use crate::typed::{field, optional};

const TITLE: &str = "Holds, erasure and access";
const LEAD: &str = "What must be kept, what was deleted, and who has looked.";

/// The fields of any of the forms, as text, so that a wrong value can be shown again.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Typed {
    pub prompt_key: String,
    pub user_id: String,
    pub tenant_id: String,
    pub reason: String,
    pub confirmed: bool,
}

impl Typed {
    pub fn terms(&self) -> Result<HoldRequest> {
        Ok(HoldRequest {
            package_id: None,
            prompt_key: optional("Prompt", &self.prompt_key)?,
            user_id: optional("User", &self.user_id)?,
            tenant_id: optional("Tenant", &self.tenant_id)?,
            reason: field("Reason", &self.reason)?,
        })
    }
}

/// What the page shows besides what is stored.
#[derive(Default, Deserialize)]
pub struct Shown {
    before: Option<i64>,
    #[serde(skip)]
    notice: Option<Notice>,
    #[serde(skip)]
    hold: Typed,
    #[serde(skip)]
    erasure: Typed,
}

pub async fn show(page: Page, shown: Result<Query<Shown>>) -> Response {
    page.attempt(async { show_with(&page, shown?.0).await }).await
}

pub async fn place(page: Page, Caller(by): Caller, typed: Result<Form<Typed>>) -> Response {
    page.attempt(async {
        let Form(hold) = typed?;
        match async { page.services.place_hold(&by, hold.terms()?).await }.await {
            Ok(_) => Ok(page.redirect(links::CUSTODY)),
            Err(error) => refused(&page, &error, Shown { hold, ..Shown::default() }).await,
        }
    })
    .await
}

pub async fn lift(
    page: Page,
    Caller(by): Caller,
    id: Result<Path<String>>,
    typed: Result<Form<Typed>>,
) -> Response {
    page.attempt(async {
        let (Path(id), Form(typed)) = (id?, typed?);
        let lifted =
            async { page.services.lift_hold(&by, &id, &field("Reason", &typed.reason)?).await };
        match lifted.await {
            Ok(_) => Ok(page.redirect(links::CUSTODY)),
            Err(error) => refused(&page, &error, Shown::default()).await,
        }
    })
    .await
}

pub async fn erase(page: Page, Caller(by): Caller, typed: Result<Form<Typed>>) -> Response {
    page.attempt(async {
        let Form(erasure) = typed?;
        let erased = async {
            if !erasure.confirmed {
                return Err(Error::invalid("tick the box to confirm the erasure"));
            }
            let (user_id, reason) =
                (erasure.user_id.trim().to_owned(), field("Reason", &erasure.reason)?);
            page.services.erase(&by, &ErasureRequest { user_id, reason }).await
        };
        match erased.await {
            // No redirect: the log does not say how many a hold kept, and the URL must not.
            Ok(erased) => {
                show_with(&page, Shown { notice: Some(outcome(erased)), ..Shown::default() }).await
            }
            Err(error) => refused(&page, &error, Shown { erasure, ..Shown::default() }).await,
        }
    })
    .await
}

fn outcome(Erased { erased, held }: Erased) -> Notice {
    match (erased, held) {
        (0, 0) => Notice::new(Tone::Warning, "No stored package names this user."),
        (_, 0) => Notice::new(Tone::Good, format!("Packages erased: {erased}.")),
        _ => Notice::new(
            Tone::Warning,
            format!("Packages erased: {erased}. Kept by a legal hold: {held}."),
        ),
    }
}

async fn refused(page: &Page, error: &Error, shown: Shown) -> Result<Response> {
    show_with(&page.with_status(error.status), Shown { notice: Some(error.into()), ..shown }).await
}

async fn show_with(page: &Page, shown: Shown) -> Result<Response> {
    let (Shown { before, notice, hold, erasure }, services) = (shown, &page.services);
    let (holds, keys) = (services.holds().await?, services.prompt_keys().await?);
    let acts = services.evidence_acts(before).await?;
    let mut next = acts.last().map(|act| act.index);
    if next.is_some() && services.evidence_acts(next).await?.is_empty() {
        next = None;
    }
    let may_act = page.may_act();
    Ok(page.render(TITLE, move || {
        let forms = may_act.then(|| {
            view! {
                <div class="halves"><HoldForm typed=hold keys /><ErasureForm typed=erasure /></div>
            }
        });
        view! {
            <Heading title=TITLE lead=LEAD>
                <a class="button" href=href("/evidence")>"Search the packages"</a>
            </Heading>
            {notice.map(Notice::view)}
            <Holds holds may_act />
            {forms}
            <Acts acts before next />
        }
    }))
}

//! The page of holds, erasure and recorded acts, and what its forms do.

use axum::response::Response;
use domain::access::Permission;
use leptos::prelude::*;
use serde::Deserialize;
use server::features::evidence::{Erased, ErasureRequest, NO_SUCH_ID};
use server::platform::http::{Caller, Form, Path, Query};
use server::{Error, Result};

use crate::cards::evidence::{Acts, CustodyForm, ErasureForm, HoldForm, Holds};
use crate::components::{FormOutcome, Heading, Notice, Tone, may};
use crate::fields::field;
use crate::links::{self, href};
use crate::page::Page;

#[derive(Deserialize)]
pub struct CustodyQuery {
    before: Option<i64>,
}

pub async fn show(page: Page, Query(asked): Query<CustodyQuery>) -> Result<Response> {
    custody(&page, asked.before, Default::default()).await
}

pub async fn place(
    page: Page,
    Caller(by): Caller,
    Form(hold): Form<CustodyForm>,
) -> Result<Response> {
    let placed = async {
        page.unless_resumed()?;
        page.node.evidence.place_hold(&by, hold.terms()?).await
    };
    match placed.await {
        Ok(placed) if placed.packages == 0 => {
            let text = t!("the-hold-is-placed-and", NO_SUCH_ID);
            custody(&page.saying(Notice::new(Tone::Warning, text)), None, Default::default()).await
        }
        Ok(_) => Ok(page.redirect(links::CUSTODY)),
        Err(error) => custody(&page.with_error(&error), None, (hold, Default::default())).await,
    }
}

pub async fn lift(
    page: Page,
    Caller(by): Caller,
    Path(id): Path<String>,
    Form(typed): Form<CustodyForm>,
) -> Result<Response> {
    let lifted = async {
        page.node.evidence.lift_hold(&by, &id, &field(t!("reason"), &typed.reason)?).await
    };
    match lifted.await {
        Ok(_) => Ok(page.redirect(links::CUSTODY)),
        Err(error) => custody(&page.with_error(&error), None, Default::default()).await,
    }
}

pub async fn erase(
    page: Page,
    Caller(by): Caller,
    Form(erasure): Form<CustodyForm>,
) -> Result<Response> {
    let erased = async {
        page.unless_resumed()?;
        if !erasure.confirmed {
            return Err(Error::invalid(t!("tick-the-box-to-confirm")));
        }
        let (user_id, reason) = (erasure.user_id.clone(), field(t!("reason"), &erasure.reason)?);
        page.node.evidence.erase(&by, &ErasureRequest { user_id, reason }).await
    };
    match erased.await {
        // No redirect: the log does not say how many a hold kept, and the URL must not.
        Ok(erased) => custody(&page.saying(outcome(erased)), None, Default::default()).await,
        Err(error) => custody(&page.with_error(&error), None, (Default::default(), erasure)).await,
    }
}

fn outcome(Erased { erased, held, cases }: Erased) -> Notice {
    if (erased, held, cases) == (0, 0, 0) {
        return Notice::new(Tone::Warning, t!("no-stored-package-names-this", NO_SUCH_ID));
    }
    let mut text = t!("packages-erased-erased", erased);
    if cases > 0 {
        text += &t!("cases-removed-promptgate-pull-removes", cases);
    }
    if held > 0 {
        text += &t!("kept-by-a-legal-hold", held);
    }
    Notice::new(if held > 0 { Tone::Warning } else { Tone::Good }, text)
}

async fn custody(
    page: &Page,
    before: Option<i64>,
    (hold, erasure): (CustodyForm, CustodyForm),
) -> Result<Response> {
    let node = &page.node;
    let (holds, keys) =
        (node.evidence.holds().await?, node.snapshots.keys_for(page.viewer()?).await?);
    let acts = node.evidence.evidence_acts(before).await?;
    let mut next = acts.last().map(|act| act.index);
    if next.is_some() && node.evidence.evidence_acts(next).await?.is_empty() {
        next = None;
    }
    Ok(page.render(t!("holds-erasure-and-access"), move || {
        let forms = may(Permission::Administer).then(|| {
            view! {
                <div class="halves"><HoldForm typed=hold keys /><ErasureForm typed=erasure /></div>
            }
        });
        view! {
            <Heading title=t!("holds-erasure-and-access") lead=t!("what-must-be-kept-what")>
                <a class="button" href=href("/evidence")>{t!("search-the-packages")}</a>
            </Heading>
            <FormOutcome />
            <Holds holds />
            {forms}
            <Acts acts before next />
        }
    }))
}

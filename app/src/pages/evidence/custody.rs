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

const TITLE: &str = "Holds, erasure and access";
const LEAD: &str = "What must be kept, what was deleted, and who has looked.";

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
            let text =
                format!("The hold is placed, and no stored package matches it yet. {NO_SUCH_ID}");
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
    let lifted =
        async { page.node.evidence.lift_hold(&by, &id, &field("Reason", &typed.reason)?).await };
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
            return Err(Error::invalid("tick the box to confirm the erasure"));
        }
        let (user_id, reason) = (erasure.user_id.clone(), field("Reason", &erasure.reason)?);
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
        return Notice::new(
            Tone::Warning,
            format!("No stored package names this user. {NO_SUCH_ID}"),
        );
    }
    let mut text = format!("Packages erased: {erased}.");
    if cases > 0 {
        text +=
            &format!(" Cases removed: {cases}; `promptgate pull` removes them from a workspace.");
    }
    if held > 0 {
        text += &format!(" Kept by a legal hold: {held}. They are erased when it is lifted.");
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
    Ok(page.render(TITLE, move || {
        let forms = may(Permission::Administer).then(|| {
            view! {
                <div class="halves"><HoldForm typed=hold keys /><ErasureForm typed=erasure /></div>
            }
        });
        view! {
            <Heading title=TITLE lead=LEAD>
                <a class="button" href=href("/evidence")>"Search the packages"</a>
            </Heading>
            <FormOutcome />
            <Holds holds />
            {forms}
            <Acts acts before next />
        }
    }))
}

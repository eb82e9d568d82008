//! Following evaluations and replays, and reading what they found.

mod list;
mod replay;
mod report;

use axum::response::Response;
use domain::access::Permission::{Edit, Read, ReadText};
use server::Result;
use server::platform::http::{Caller, Path};

use crate::links;
use crate::page::{Page, Pages};

pub fn add(routes: Pages) -> Pages {
    routes
        .get("/evaluations", Read, list::show)
        .get("/evaluations/{id}", Read, report::show)
        .post("/evaluations/{id}/cancel", Edit, cancel)
        .post("/evaluations/replays", Edit, replay::start)
        .get("/evaluations/replays/{id}", ReadText, replay::show)
        .post("/evaluations/replays/{id}/cancel", Edit, replay::cancel)
}

async fn cancel(page: Page, Caller(by): Caller, Path(id): Path<String>) -> Result<Response> {
    let run = page.node.evaluations.cancel_evaluation(&by, &id).await?;
    Ok(page.redirect(&links::evaluation(&run.evaluation.evaluation_id)))
}

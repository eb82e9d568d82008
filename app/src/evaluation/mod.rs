//! Starting an evaluation, and reading what it found.

mod cases;
mod evidence;
mod from_package;
mod list;
mod replay;
mod report;

use axum::response::Response;
use domain::access::Permission::{Administer, Read};
use domain::evaluation::{EvaluationRequest, Repeats};
use serde::Deserialize;
use server::Result;
use server::access::Caller;
use server::http::{Form, Path, Query, Routes};
use server::release::VersionQuery;

pub use evidence::{EvaluationCard, EvidenceBadge};
pub use from_package::AddToSuite;
pub use replay::ReplayForm;

use crate::page::Page;
use crate::{links, release, typed};

pub fn add(routes: Routes) -> Routes {
    routes
        .get("/evaluations", Read, list::show)
        .post("/evaluations", Administer, start)
        .get("/evaluations/{id}", Read, report::show)
        .post("/evaluations/{id}/cancel", Administer, cancel)
        .post("/evaluations/replays", Administer, replay::start)
        .get("/evaluations/replays/{id}", Read, replay::show)
        .post("/evaluations/replays/{id}/cancel", Administer, replay::cancel)
        .post("/evidence/packages/{id}/case", Administer, from_package::add)
}

#[derive(Deserialize)]
struct Typed {
    #[serde(default)]
    repeats: String,
}

async fn start(
    page: Page,
    Caller(by): Caller,
    asked: Result<Query<VersionQuery>>,
    form: Result<Form<Typed>>,
) -> Response {
    page.attempt(async {
        let (Query(asked), Form(form)) = (asked?, form?);
        let started = async {
            let VersionQuery { registry_scope, prompt_key, prompt_version } = asked.clone();
            let repeats = typed::optional::<Repeats>("Repeats", &form.repeats)?.unwrap_or_default();
            let request = EvaluationRequest { registry_scope, prompt_key, prompt_version, repeats };
            page.services.evaluate(&by, &request).await
        };
        match started.await {
            Ok(run) => Ok(page.redirect(&links::evaluation(&run.evaluation.evaluation_id))),
            Err(error) => {
                let (page, notice) = (page.with_status(error.status), Some((&error).into()));
                release::show_with(&page, &asked, notice, Default::default()).await
            }
        }
    })
    .await
}

async fn cancel(page: Page, Caller(by): Caller, id: Result<Path<String>>) -> Response {
    page.attempt(async {
        let run = page.services.cancel_evaluation(&by, &id?.0).await?;
        Ok(page.redirect(&links::evaluation(&run.evaluation.evaluation_id)))
    })
    .await
}

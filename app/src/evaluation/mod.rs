//! Starting an evaluation, and reading what it found.

mod evidence;
mod report;

use axum::response::Response;
use domain::access::Permission::{Administer, Read};
use domain::evaluation::EvaluationRequest;
use server::Result;
use server::access::Caller;
use server::http::{Query, Routes};
use server::release::VersionQuery;

pub use evidence::{EvaluationCard, EvidenceBadge};

use crate::page::Page;
use crate::{links, release};

pub fn add(routes: Routes) -> Routes {
    routes.post("/evaluations", Administer, start).get("/evaluations/{id}", Read, report::show)
}

async fn start(page: Page, Caller(by): Caller, asked: Result<Query<VersionQuery>>) -> Response {
    page.attempt(async {
        let Query(asked) = asked?;
        let VersionQuery { registry_scope, prompt_key, prompt_version } = asked.clone();
        match page
            .services
            .evaluate(&by, &EvaluationRequest { registry_scope, prompt_key, prompt_version })
            .await
        {
            Ok(run) => Ok(page.redirect(&links::evaluation(&run.evaluation.evaluation_id))),
            Err(error) => {
                release::show_with(
                    &page.with_status(error.status),
                    &asked,
                    Some((&error).into()),
                    Default::default(),
                )
                .await
            }
        }
    })
    .await
}

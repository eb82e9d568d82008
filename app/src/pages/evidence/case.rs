//! Making a case of a sealed request.

use axum::response::Response;
use domain::push::PushOutcome;
use server::Result;
use server::features::evaluation::CaseFromPackage;
use server::platform::http::{Caller, Form, Path};

use super::package::show_package;
use crate::cards::cases::in_place;
use crate::components::{Notice, Tone};
use crate::page::Page;

pub async fn add(
    page: Page,
    Caller(by): Caller,
    Path(id): Path<String>,
    Form(typed): Form<CaseFromPackage>,
) -> Result<Response> {
    let done = |text: &str| page.saying(Notice::new(Tone::Good, text));
    let page = match page.node.evaluations.add_package_to_suite(&by, &id, typed).await {
        Ok(suite) if suite.cases == PushOutcome::Unchanged => done(t!("the-suite-has-this-case")),
        Ok(suite) => done(&t!(
            "added-as-case-promptgate-pull",
            case_count = suite.case_count,
            suite = in_place(&suite)
        )),
        Err(error) => page.with_error(&error),
    };
    show_package(&page, &by, &id, String::new()).await
}

//! Making a case of a sealed request.

use axum::response::Response;
use domain::bundle::PushOutcome;
use leptos::prelude::*;
use server::Result;
use server::access::Caller;
use server::evaluation::CaseFromPackage;
use server::http::{Form, Path};

use crate::components::{Card, Field, Notice, PostForm, Tone};
use crate::page::Page;
use crate::{evidence, links};

pub async fn add(
    page: Page,
    Caller(by): Caller,
    id: Result<Path<String>>,
    typed: Result<Form<CaseFromPackage>>,
) -> Response {
    page.attempt(async {
        let (Path(id), Form(typed)) = (id?, typed?);
        let (page, notice) = match page.services.add_package_to_suite(&by, &id, typed).await {
            Ok(suite) if suite.cases == PushOutcome::Unchanged => {
                (page.clone(), Notice::new(Tone::Good, "The suite has this case already."))
            }
            Ok(suite) => {
                let text = format!(
                    "Added as case {}. `promptgate pull` brings it into the workspace.",
                    suite.case_count
                );
                (page.clone(), Notice::new(Tone::Good, text))
            }
            Err(error) => (page.with_status(error.status), Notice::from(&error)),
        };
        evidence::show_package(&page, &by, &id, Some(notice), String::new()).await
    })
    .await
}

#[component]
pub fn AddToSuite(id: String) -> impl IntoView {
    view! {
        <Card title="Make it a test">
            <p class="muted">
                "The input is copied into the suite, where retention and erasure do not reach it. \
                 Versions must then be evaluated again."
            </p>
            <PostForm path=format!("{}/case", links::package(&id))>
                <Field label="Expected decision" hint="Leave it empty if this one was right.">
                    <input name="expected" />
                </Field>
                <div class="row"><button>"Add to the suite"</button></div>
            </PostForm>
        </Card>
    }
}

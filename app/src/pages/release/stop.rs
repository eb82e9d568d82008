//! The emergency stop, one click from the board. It says what will change before it acts.

use axum::response::Response;
use domain::Scope;
use domain::access::Permission;
use domain::release::{ReleaseDetail, VersionQuery};
use engine::registry::State;
use leptos::prelude::*;
use server::Result;
use server::platform::http::Query;

use crate::cards::release::{ReleaseForm, RollbackForm, ScopesApart};
use crate::components::{Card, Heading, Notice, PostForm, ReasonField, Tone, may_on};
use crate::links::{self, href, with_query};
use crate::page::Page;

pub async fn show(page: Page, Query(release): Query<VersionQuery>) -> Result<Response> {
    let page = page.at_revision(page.node.prompts.revision_of(&release.prompt_key).await?);
    let detail = page.node.releases.release_detail(page.viewer()?, &release).await?;
    let title = t!(
        "stop-prompt-key-prompt-version",
        prompt_key = release.prompt_key,
        prompt_version = release.prompt_version
    );
    Ok(page.render(&title.clone(), move || {
        let whole = links::release(&release.registry_scope, &release.prompt_key, &release.prompt_version);
        let usual = detail.rollback_options.iter().find(|it| it.usual && it.refusals.is_empty());
        let body = match usual {
            Some(back) => {
                let (to, changes) = (back.to_version.to_string(), changes(&detail, back.to_version.as_str()));
                let again = back.was_stopped.then(|| Notice::new(Tone::Warning, t!("was-itself-stopped-before", to)).view());
                let form = may_on(Permission::Release, &release.prompt_key, Some(&release.registry_scope)).then(|| view! {
                    <PostForm path=with_query("/releases/rollback", &release)>
                        <input type="hidden" name="to" value=to />
                        <ReasonField autofocus=true />
                        <div class="row"><button class="danger" name="emergency" value="true">{t!("stop-it-now")}</button></div>
                    </PostForm>
                });
                let apart = view! { <ScopesApart key=detail.bundle.prompt_key.clone() scopes=detail.scopes_apart.clone() /> };
                let changes = changes.into_iter().map(|change| view! { <li>{change}</li> }).collect_view();
                view! { <Card title=t!("what-will-change")><ul>{changes}</ul> {apart} {again} {form}</Card> }.into_any()
            }
            None => {
                let why = t!("there-is-no-usual-version");
                let options = detail.rollback_options;
                let form = may_on(Permission::Release, &release.prompt_key, Some(&release.registry_scope)).then(|| view! { <RollbackForm release options typed=ReleaseForm::default() /> });
                view! { {Notice::new(Tone::Warning, why).view()} {form} }.into_any()
            }
        };
        view! {
            <div class="narrow roomy">
                <Heading title><a href=href(&whole)>{t!("open-the-release")}</a></Heading>
                {body}
            </div>
        }
    }))
}

fn changes(detail: &ReleaseDetail, to: &str) -> Vec<String> {
    let (row, from) = (&detail.bundle, &detail.bundle.bundle_version);
    let traffic = match &row.canary {
        Some(canary) if row.state == State::Canary => {
            t!("the-canarys-traffic-goes-back", canary, to)
        }
        _ => t!("becomes-active-again-and-gets", to, from),
    };
    let reach = match row.registry_scope == Scope::global() {
        true => t!("this-holds-in-every-scope").to_owned(),
        false => t!("this-holds-in-alone", registry_scope = row.registry_scope),
    };
    let end = t!("is-deprecated-at-once-also", from);
    vec![traffic, end, reach, t!("a-second-admin-reviews-the").to_owned()]
}

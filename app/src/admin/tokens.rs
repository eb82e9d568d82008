//! Everyone's tokens, and making one's own.

use std::time::Duration;

use axum::http::StatusCode;
use axum::response::Response;
use domain::Timestamp;
use domain::access::{NewToken, Token, TokenScope, TokenStatus};
use leptos::prelude::*;
use serde::Deserialize;
use server::Result;
use server::access::Caller;
use server::http::{Form, Path};

use super::AdminHeading;
use super::parts::TimeOrNever;
use crate::components::{Badge, Card, Choice, Field, Notice, PostForm, Table, Time, Tone};
use crate::islands::CopyButton;
use crate::page::Page;
use crate::typed::{field, optional};

pub const PATH: &str = "/admin/tokens";

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Typed {
    name: String,
    scope: String,
    days: String,
    registry_scope: String,
    prompt_keys: String,
}

impl Typed {
    fn fresh() -> Self {
        Self { days: "90".to_owned(), ..Self::default() }
    }

    fn read(&self, now: Timestamp) -> Result<NewToken> {
        let days: Option<u32> = optional("Days until it expires", &self.days)?;
        let keys = self.prompt_keys.split([',', ' ']).filter(|key| !key.is_empty());
        Ok(NewToken {
            name: optional("Name", &self.name)?,
            scope: field("Kind", &self.scope)?,
            registry_scope: optional("Registry scope", &self.registry_scope)?,
            prompt_keys: keys.map(|key| field("Prompts", key)).collect::<Result<_>>()?,
            expires_at: days.map(|days| now + Duration::from_hours(24 * u64::from(days))),
        })
    }
}

/// What the last form came to.
enum Outcome {
    Issued(String),
    Refused(Notice),
}

pub async fn show(page: Page) -> Response {
    page.attempt(list(&page, Typed::fresh(), None)).await
}

/// Answers with the page itself: a redirect would need the secret in an address or in storage.
pub async fn create(page: Page, Caller(by): Caller, typed: Result<Form<Typed>>) -> Response {
    page.attempt(async {
        let (Form(typed), services) = (typed?, &page.services);
        let issued = async { services.create_token(&by.user, typed.read(services.now())?).await };
        let (status, typed, outcome) = match issued.await {
            Ok(issued) => (StatusCode::CREATED, Typed::fresh(), Outcome::Issued(issued.secret)),
            Err(error) => (error.status, typed, Outcome::Refused((&error).into())),
        };
        list(&page.with_status(status), typed, Some(outcome)).await
    })
    .await
}

pub async fn revoke(page: Page, id: Result<Path<String>>) -> Response {
    page.attempt(async {
        page.services.revoke_token(&id?.0).await?;
        Ok(page.redirect(PATH))
    })
    .await
}

async fn list(page: &Page, typed: Typed, outcome: Option<Outcome>) -> Result<Response> {
    let newest_first = page.services.accounts.tokens().await?.into_iter().rev();
    let (tokens, ended): (Vec<_>, Vec<_>) =
        newest_first.partition(|token| token.status == TokenStatus::Active);
    let may_act = page.may_act();
    Ok(page.render("Tokens", move || {
        let outcome = outcome.map(|outcome| match outcome {
            Outcome::Issued(secret) => view! { <Issued secret /> }.into_any(),
            Outcome::Refused(notice) => notice.view().into_any(),
        });
        let ended = (!ended.is_empty())
            .then(|| view! { <TokenCard title="Expired or revoked" tokens=ended may_act=false /> });
        view! {
            <AdminHeading under=PATH title="Tokens" lead="For applications, CI and the command line. A token acts as its owner, and ends when they are disabled." />
            {outcome}
            <TokenCard title="In force" tokens may_act />
            {may_act.then(|| view! { <NewForm typed /> })}
            {ended}
        }
    }))
}

#[component]
fn Issued(secret: String) -> impl IntoView {
    let text = secret.clone();
    view! {
        <Card title="Your new token">
            {Notice::new(Tone::Good, "Copy it now. It cannot be shown again.").view()}
            <div class="row"><code class="secret">{secret}</code> <CopyButton text /></div>
        </Card>
    }
}

#[component]
pub fn TokenCard(title: &'static str, tokens: Vec<Token>, may_act: bool) -> impl IntoView {
    if tokens.is_empty() {
        let none = "None. An admin makes their own under Admin, Tokens.";
        return view! { <Card title><p class="muted">{none}</p></Card> }.into_any();
    }
    let columns: &[&str] = &["Token", "Owner", "Kind", "Last used", "Ends", "Action"];
    let columns = if may_act { columns } else { &columns[..5] };
    let rows = tokens.into_iter().map(|token| view! { <Row token may_act /> }).collect_view();
    view! { <Card title><div class="tokens"><Table columns cards=true>{rows}</Table></div></Card> }
        .into_any()
}

#[component]
fn Row(token: Token, may_act: bool) -> impl IntoView {
    let Token { id, user, grant, status, created_at, last_used_at, revoked_at } = token;
    let ties = Some(grant.ties().join(", ")).filter(|ties| !ties.is_empty());
    let ties = ties.map(|ties| view! { <small class="muted">"only " {ties}</small> });
    let (name, scope) =
        (grant.name.unwrap_or_else(|| "Unnamed".to_owned()), grant.scope.to_string());
    let end = revoked_at.or(grant.expires_at);
    let ended = match status {
        TokenStatus::Active => None,
        TokenStatus::Expired => Some("Expired"),
        TokenStatus::Revoked => Some("Revoked"),
    };
    let path = format!("{PATH}/{id}/revoke");
    let revoke = may_act.then(|| {
        view! {
            <td>
                <details class="confirm">
                    <summary>"Revoke"</summary>
                    <PostForm path><div class="row"><button class="danger">"Yes, revoke"</button></div></PostForm>
                </details>
            </td>
        }
    });
    view! {
        <tr>
            <th scope="row" class="wrap">{name} <small class="muted"><code>{id}</code> ", made " <Time at=created_at /></small></th>
            <td data-label="Owner" class="long">{user.to_string()}</td>
            <td data-label="Kind" class="long">{scope} {ties}</td>
            <td data-label="Last used"><TimeOrNever at=last_used_at /></td>
            <td data-label="Ends"><TimeOrNever at=end /> " " {ended.map(|text| view! { <Badge tone=Tone::Neutral text /> })}</td>
            {revoke}
        </tr>
    }
}

#[component]
fn NewForm(typed: Typed) -> impl IntoView {
    let scopes = [TokenScope::Runtime, TokenScope::Publish, TokenScope::Admin];
    let options = scopes.map(|scope| scope.to_string()).to_vec();
    view! {
        <Card title="Make a token">
            <p class="muted">
                "A runtime token calls prompts. A publish token pushes and evaluates them. An admin token does all that you can."
            </p>
            <PostForm path=PATH>
                <div class="fields">
                    <Field label="Name" hint="What will use it."><input name="name" value=typed.name maxlength=NewToken::MAX_NAME_CHARS required /></Field>
                    <Field label="Kind"><Choice name="scope" options chosen=typed.scope /></Field>
                    <Field label="Days until it expires" hint="Empty for never.">
                        <input name="days" type="number" min="1" max=NewToken::MAX_DAYS value=typed.days />
                    </Field>
                    <Field label="Registry scope" hint="Runtime only. Empty for any."><input name="registryScope" value=typed.registry_scope /></Field>
                    <Field label="Prompts" hint="Runtime only. Keys with commas between, or empty for all."><input name="promptKeys" value=typed.prompt_keys /></Field>
                </div>
                <div class="row"><button class="primary">"Make the token"</button></div>
            </PostForm>
        </Card>
    }
}

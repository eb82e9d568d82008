//! Everyone's tokens, and making one's own.

use std::time::Duration;

use axum::http::StatusCode;
use axum::response::Response;
use domain::Timestamp;
use domain::access::{AccountKind, NewToken, Permission, TokenScope, TokenStatus};
use leptos::prelude::*;
use serde::Deserialize;
use server::Result;
use server::platform::http::{Caller, Form, Path};

use super::frame::AdminHeading;
use crate::cards::account::TokenCard;
use crate::components::{Card, Choice, Field, Notice, PostForm, Tone, may, viewer};
use crate::fields::{field, optional};
use crate::islands::CopyButton;
use crate::page::Page;

pub const PATH: &str = "/admin/tokens";

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct TokenForm {
    name: String,
    /// A service account, or else the viewer.
    owner: String,
    scope: String,
    days: String,
    registry_scope: String,
    prompt_keys: String,
}

impl TokenForm {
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
enum TokenOutcome {
    Issued(String),
    Refused(Notice),
}

pub async fn show(page: Page) -> Result<Response> {
    list(&page, TokenForm::fresh(), None).await
}

/// Answers with the page itself: a redirect would need the secret in an address.
pub async fn create(
    page: Page,
    Caller(by): Caller,
    Form(typed): Form<TokenForm>,
) -> Result<Response> {
    let node = &page.node;
    let issued = async {
        let owner = optional("Owner", &typed.owner)?.unwrap_or_else(|| by.user.clone());
        node.logins.create_token(&by.user, &owner, typed.read(node.clock.now())?).await
    };
    let (status, typed, outcome) = match issued.await {
        Ok(issued) => {
            (StatusCode::CREATED, TokenForm::fresh(), TokenOutcome::Issued(issued.secret))
        }
        Err(error) => (error.status, typed, TokenOutcome::Refused((&error).into())),
    };
    list(&page.with_status(status), typed, Some(outcome)).await
}

pub async fn revoke(page: Page, Path(id): Path<String>) -> Result<Response> {
    page.node.logins.revoke_token(page.viewer()?, &id).await?;
    Ok(page.redirect(PATH))
}

async fn list(page: &Page, typed: TokenForm, outcome: Option<TokenOutcome>) -> Result<Response> {
    let mut services = page.node.accounts.users().await?;
    let by = page.viewer()?;
    services.retain(|it| {
        it.kind == AccountKind::Service && it.is_active() && by.may(Permission::Administer)
    });
    let services: Vec<String> = services.iter().map(|it| it.name.to_string()).collect();
    let newest_first = page.node.logins.tokens(by).await?.into_iter().rev();
    let (tokens, ended): (Vec<_>, Vec<_>) =
        newest_first.partition(|token| token.status == TokenStatus::Active);
    Ok(page.render("Tokens", move || {
        let outcome = outcome.map(|outcome| match outcome {
            TokenOutcome::Issued(secret) => view! { <Issued secret /> }.into_any(),
            TokenOutcome::Refused(notice) => notice.view().into_any(),
        });
        let ended = (!ended.is_empty())
            .then(|| view! { <TokenCard title="Expired or revoked" tokens=ended revocable=false /> });
        view! {
            <AdminHeading under=PATH title="Tokens" lead="For applications, CI and the command line. A token acts as its owner, and ends when they are disabled." />
            {outcome}
            <TokenCard title="In force" tokens revocable=may(Permission::Edit) />
            {may(Permission::Edit).then(|| view! { <NewForm typed services /> })}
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
fn NewForm(typed: TokenForm, services: Vec<String>) -> impl IntoView {
    let scopes = [TokenScope::Runtime, TokenScope::Publish, TokenScope::Admin];
    let suits = |scope: &TokenScope| {
        viewer().is_some_and(|it| NewToken::unrestricted(*scope).suits(it.role))
    };
    let options = scopes.into_iter().filter(suits).map(|scope| scope.to_string()).collect();
    let owner = (!services.is_empty()).then(|| view! {
        <Field label="Owner" hint="A service account's token outlasts you."><Choice name="owner" options=services chosen=typed.owner blank="You" /></Field>
    });
    view! {
        <Card title="Make a token">
            <p class="muted">
                "A runtime token calls prompts. A publish token pushes and evaluates them. An admin token does all that its owner can."
            </p>
            <PostForm path=PATH>
                <div class="fields">
                    <Field label="Name" hint="What will use it."><input name="name" value=typed.name maxlength=NewToken::MAX_NAME_CHARS required /></Field>
                    {owner}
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

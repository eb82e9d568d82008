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
use crate::components::CopyButton;
use crate::components::{Card, Choice, Field, Notice, PostForm, Tone, may, viewer};
use crate::fields::{field, optional};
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
    requests_per_minute: String,
    dollars_per_day: String,
}

impl TokenForm {
    fn fresh() -> Self {
        Self { days: "90".to_owned(), ..Self::default() }
    }

    fn read(&self, now: Timestamp) -> Result<NewToken> {
        let days: Option<u32> = optional(t!("days-until-it-expires"), &self.days)?;
        let keys = self.prompt_keys.split([',', ' ']).filter(|key| !key.is_empty());
        Ok(NewToken {
            name: optional(t!("name"), &self.name)?,
            scope: field(t!("kind"), &self.scope)?,
            registry_scope: optional(t!("registry-scope"), &self.registry_scope)?,
            prompt_keys: keys.map(|key| field(t!("prompts"), key)).collect::<Result<_>>()?,
            expires_at: days.map(|days| now + Duration::from_hours(24 * u64::from(days))),
            requests_per_minute: optional(t!("requests-a-minute"), &self.requests_per_minute)?,
            dollars_per_day: optional(t!("dollars-a-day"), &self.dollars_per_day)?,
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
        let owner = optional(t!("owner"), &typed.owner)?.unwrap_or_else(|| by.user.clone());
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
    Ok(page.render(t!("tokens"), move || {
        let outcome = outcome.map(|outcome| match outcome {
            TokenOutcome::Issued(secret) => view! { <Issued secret /> }.into_any(),
            TokenOutcome::Refused(notice) => notice.view().into_any(),
        });
        let ended = (!ended.is_empty()).then(
            || view! { <TokenCard title=t!("expired-or-revoked") tokens=ended revocable=false /> },
        );
        view! {
            <AdminHeading under=PATH title=t!("tokens") lead=t!("for-applications-ci-and-the") />
            {outcome}
            <TokenCard title=t!("in-force") tokens revocable=may(Permission::Edit) />
            {may(Permission::Edit).then(|| view! { <NewForm typed services /> })}
            {ended}
        }
    }))
}

#[component]
fn Issued(secret: String) -> impl IntoView {
    let text = secret.clone();
    view! {
        <Card title=t!("your-new-token")>
            {Notice::new(Tone::Good, t!("copy-it-now-it-cannot")).view()}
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
        <Field label=t!("owner") hint=t!("a-service-accounts-token-outlasts")><Choice name="owner" options=services chosen=typed.owner blank=t!("you") /></Field>
    });
    view! {
        <Card title=t!("make-a-token")>
            <p class="muted">
                {t!("a-runtime-token-calls-prompts")}
            </p>
            <PostForm path=PATH>
                <div class="fields">
                    <Field label=t!("name") hint=t!("what-will-use-it")><input name="name" value=typed.name maxlength=NewToken::MAX_NAME_CHARS required /></Field>
                    {owner}
                    <Field label=t!("kind")><Choice name="scope" options chosen=typed.scope /></Field>
                    <Field label=t!("days-until-it-expires") hint=t!("empty-for-never")>
                        <input name="days" type="number" min="1" max=NewToken::MAX_DAYS value=typed.days />
                    </Field>
                    <Field label=t!("registry-scope") hint=t!("runtime-only-empty-for-any")><input name="registryScope" value=typed.registry_scope /></Field>
                    <Field label=t!("prompts") hint=t!("runtime-only-keys-with-commas")><input name="promptKeys" value=typed.prompt_keys /></Field>
                    <Field label=t!("requests-a-minute") hint=t!("runtime-only-on-each-node")>
                        <input name="requestsPerMinute" type="number" min="1" value=typed.requests_per_minute />
                    </Field>
                    <Field label=t!("dollars-a-day") hint=t!("runtime-only-by-the-prices")>
                        <input name="dollarsPerDay" type="number" min="0" step="any" value=typed.dollars_per_day />
                    </Field>
                </div>
                <div class="row"><button class="primary">{t!("make-the-token")}</button></div>
            </PostForm>
        </Card>
    }
}

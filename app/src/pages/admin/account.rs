//! The viewer's own account.

use std::net::SocketAddr;

use axum::extract::ConnectInfo;
use axum::response::Response;
use domain::access::{AccountKind, PasswordChange, Permission, Principal};
use leptos::prelude::*;
use serde::Deserialize;
use server::features::access::{Account, change_password};
use server::platform::http::{Caller, Form, Query};
use server::{Error, Result};
use tower_sessions::Session;

use crate::cards::account::{Changes, NewPasswordField, Profile, TokenCard};
use crate::components::{Card, Field, FormOutcome, Heading, Notice, PostForm, Tone, may};
use crate::links::with_query;
use crate::page::Page;

pub const PATH: &str = "/account";

#[derive(Deserialize)]
pub struct AccountQuery {
    #[serde(default)]
    changed: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct PasswordForm {
    current: String,
    password: String,
    repeated: String,
}

impl PasswordForm {
    fn read(self) -> Result<PasswordChange> {
        if self.password != self.repeated {
            return Err(Error::invalid(t!("the-new-password-and-its")));
        }
        Ok(PasswordChange {
            current_password: self.current,
            new_password: self.password.try_into()?,
        })
    }
}

pub async fn show(
    page: Page,
    Caller(by): Caller,
    Query(asked): Query<AccountQuery>,
) -> Result<Response> {
    let done = t!("your-password-is-changed-and");
    own(&page.saying(asked.changed.then(|| Notice::new(Tone::Good, done))), &by).await
}

pub async fn submit(
    page: Page,
    Caller(by): Caller,
    session: Session,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    typed: Result<Form<PasswordForm>>,
) -> Result<Response> {
    let changed = async {
        let change = typed?.0.read()?;
        change_password(&page.node.logins, &session, &by, &change, peer.ip()).await
    };
    match changed.await {
        Ok(_) => Ok(page.redirect(&with_query(PATH, [("changed", true)]))),
        Err(error) => own(&page.with_error(&error), &by).await,
    }
}

async fn own(page: &Page, by: &Principal) -> Result<Response> {
    let Account { user, tokens, events, .. } = page.node.accounts.account(&by.user).await?;
    let name = user.name.to_string();
    Ok(page.render(t!("your-account"), move || {
        let password =
            (user.kind == AccountKind::Password).then(|| view! { <PasswordCard name /> });
        view! {
            <Heading title=t!("your-account") />
            <FormOutcome />
            <div class="halves">
                <Profile user />
                {password}
            </div>
            <TokenCard title=t!("your-tokens") tokens revocable=may(Permission::Edit) />
            <Changes events />
        }
    }))
}

#[component]
fn PasswordCard(name: String) -> impl IntoView {
    view! {
        <Card title=t!("change-your-password")>
            <p class="muted">{t!("it-signs-you-out-everywhere")}</p>
            <PostForm path=PATH>
                // Tells a password manager whose password this is.
                <input hidden readonly autocomplete="username" value=name />
                <Field label=t!("current-password")><input name="current" type="password" autocomplete="current-password" required /></Field>
                <NewPasswordField label=t!("new-password") />
                <Field label=t!("repeat-it")><input name="repeated" type="password" autocomplete="new-password" required /></Field>
                <div class="row"><button class="primary">{t!("change-the-password")}</button></div>
            </PostForm>
        </Card>
    }
}

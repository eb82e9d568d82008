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
            return Err(Error::invalid("the new password and its repetition differ"));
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
    let done = "Your password is changed, and you are signed out everywhere else.";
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
    Ok(page.render("Your account", move || {
        let password =
            (user.kind == AccountKind::Password).then(|| view! { <PasswordCard name /> });
        view! {
            <Heading title="Your account" />
            <FormOutcome />
            <div class="halves">
                <Profile user />
                {password}
            </div>
            <TokenCard title="Your tokens" tokens revocable=may(Permission::Edit) />
            <Changes events />
        }
    }))
}

#[component]
fn PasswordCard(name: String) -> impl IntoView {
    view! {
        <Card title="Change your password">
            <p class="muted">"It signs you out everywhere else. Your tokens keep working."</p>
            <PostForm path=PATH>
                // Tells a password manager whose password this is.
                <input hidden readonly autocomplete="username" value=name />
                <Field label="Current password"><input name="current" type="password" autocomplete="current-password" required /></Field>
                <NewPasswordField label="New password" />
                <Field label="Repeat it"><input name="repeated" type="password" autocomplete="new-password" required /></Field>
                <div class="row"><button class="primary">"Change the password"</button></div>
            </PostForm>
        </Card>
    }
}

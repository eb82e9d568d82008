//! The viewer's own account.

use std::net::SocketAddr;

use axum::extract::ConnectInfo;
use axum::response::Response;
use domain::access::{PasswordChange, Principal};
use leptos::prelude::*;
use serde::Deserialize;
use server::access::{Account, Caller, change_password};
use server::http::{Form, Query};
use server::{Error, Result};
use tower_sessions::Session;

use super::parts::{Changes, NewPasswordField, Profile};
use super::tokens::TokenCard;
use crate::components::{Card, Field, Heading, Notice, PostForm, Tone};
use crate::links::with_query;
use crate::page::Page;

pub const PATH: &str = "/account";

#[derive(Deserialize)]
pub struct Asked {
    #[serde(default)]
    changed: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Typed {
    current: String,
    password: String,
    repeated: String,
}

impl Typed {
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

pub async fn show(page: Page, Caller(by): Caller, asked: Result<Query<Asked>>) -> Response {
    page.attempt(async {
        let done = "Your password is changed, and you are signed out everywhere else.";
        own(&page, &by, asked?.0.changed.then(|| Notice::new(Tone::Good, done))).await
    })
    .await
}

pub async fn submit(
    page: Page,
    Caller(by): Caller,
    session: Session,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    typed: Result<Form<Typed>>,
) -> Response {
    page.attempt(async {
        let changed = async {
            let change = typed?.0.read()?;
            change_password(&page.services, &session, &by, &change, peer.ip()).await
        };
        match changed.await {
            Ok(_) => Ok(page.redirect(&with_query(PATH, [("changed", true)]))),
            Err(error) => own(&page.with_status(error.status), &by, Some((&error).into())).await,
        }
    })
    .await
}

async fn own(page: &Page, by: &Principal, notice: Option<Notice>) -> Result<Response> {
    let Account { user, tokens, events, .. } = page.services.accounts.account(&by.user).await?;
    let (name, may_act) = (user.name.to_string(), page.may_act());
    Ok(page.render("Your account", move || {
        view! {
            <Heading title="Your account" />
            {notice.map(Notice::view)}
            <div class="halves">
                <Profile user />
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
            </div>
            <TokenCard title="Your tokens" tokens may_act />
            <Changes events />
        }
    }))
}

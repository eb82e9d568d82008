use std::net::SocketAddr;

use axum::extract::ConnectInfo;
use axum::response::Response;
use leptos::prelude::*;
use serde::{Deserialize, Serialize};
use server::Result;
use server::access::{sign_in, sign_out};
use server::http::{Form, Query};
use tower_sessions::Session;

use crate::components::{Card, Field, Notice, PostForm, Tone};
use crate::links::with_query;
use crate::page::Page;

#[derive(Serialize, Deserialize)]
pub struct Destination {
    next: Option<String>,
}

impl Destination {
    /// Only a path on this site: `//host` and `/\host` would lead a browser elsewhere.
    fn path(&self) -> &str {
        let is_local = |path: &&str| {
            path.starts_with('/')
                && !path.starts_with("//")
                && path.bytes().all(|b| b.is_ascii_graphic() && b != b'\\')
        };
        self.next.as_deref().filter(is_local).unwrap_or(crate::links::HOME)
    }
}

#[derive(Deserialize)]
pub struct Credentials {
    pub username: String,
    pub password: String,
}

pub async fn show(page: Page, destination: Result<Query<Destination>>) -> Response {
    page.attempt(async {
        let hint =
            "Nobody can sign in yet. Open the set-up link that the server printed when it started.";
        let notice =
            (!page.services.accounts.has_admin().await?).then(|| Notice::new(Tone::Info, hint));
        Ok(form(&page, &destination?.0, String::new(), notice))
    })
    .await
}

pub async fn submit(
    page: Page,
    session: Session,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    destination: Result<Query<Destination>>,
    typed: Result<Form<Credentials>>,
) -> Response {
    page.attempt(async {
        let (Query(destination), Form(typed)) = (destination?, typed?);
        match page.services.accounts.check_login(&typed.username, &typed.password, peer.ip()).await
        {
            Ok(user) => sign_in(&page.services, &session, &user)
                .await
                .map(|()| page.redirect(destination.path())),
            Err(error) => Ok(form(
                &page.with_status(error.status),
                &destination,
                typed.username,
                Some((&error).into()),
            )),
        }
    })
    .await
}

pub async fn leave(page: Page, session: Session) -> Response {
    page.attempt(async { sign_out(&session).await.map(|()| page.redirect("/login")) }).await
}

fn form(
    page: &Page,
    destination: &Destination,
    username: String,
    notice: Option<Notice>,
) -> Response {
    let path = with_query("/login", destination);
    page.render("Sign in", move || {
        view! {
            <div class="narrow">
                <h1>"Sign in"</h1>
                {notice.map(Notice::view)}
                <Card title="Your account">
                    <PostForm path>
                        <Field label="User name"><input name="username" value=username autocomplete="username" required autofocus /></Field>
                        <Field label="Password"><input name="password" type="password" autocomplete="current-password" required /></Field>
                        <button class="primary">"Sign in"</button>
                    </PostForm>
                </Card>
            </div>
        }
    })
}

use std::net::SocketAddr;

use axum::extract::ConnectInfo;
use axum::response::Response;
use leptos::prelude::*;
use serde::{Deserialize, Serialize};
use server::Result;
use server::features::access::{sign_in, sign_out};
use server::platform::http::{Form, Query};
use tower_sessions::Session;

use crate::components::{Card, Field, FormOutcome, Notice, Tone};
use crate::links::{href, with_query};
use crate::page::Page;

pub type CarriedFields = Vec<(String, String)>;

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

pub async fn show(page: Page, Query(destination): Query<Destination>) -> Result<Response> {
    let hint =
        "Nobody can sign in yet. Open the set-up link that the server printed when it started.";
    let notice = (!page.node.accounts.has_admin().await?).then(|| Notice::new(Tone::Info, hint));
    Ok(form(&page.saying(notice), with_query("/login", destination), Vec::new(), String::new()))
}

pub async fn submit(
    page: Page,
    session: Session,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    Query(destination): Query<Destination>,
    Form(typed): Form<Credentials>,
) -> Result<Response> {
    match page.node.accounts.check_login(&typed.username, &typed.password, peer.ip()).await {
        Ok(user) => sign_in(&page.node.logins, &session, &user)
            .await
            .map(|()| page.redirect(destination.path())),
        Err(error) => {
            let path = with_query("/login", &destination);
            Ok(form(&page.with_error(&error), path, Vec::new(), typed.username))
        }
    }
}

pub async fn leave(page: Page, session: Session) -> Result<Response> {
    sign_out(&session).await.map(|()| page.redirect("/login"))
}

/// It posts to `path`, with the `carried` fields of another form.
pub fn form(page: &Page, path: String, carried: CarriedFields, username: String) -> Response {
    let hidden = |(name, value)| view! { <input type="hidden" name=name value=value /> };
    page.render("Sign in", move || {
        view! {
            <div class="narrow">
                <h1>"Sign in"</h1>
                <FormOutcome />
                <Card title="Your account">
                    <form class="stack" method="post" action=href(&path)>
                        {carried.into_iter().map(hidden).collect_view()}
                        <Field label="User name"><input name="username" value=username autocomplete="username" required autofocus /></Field>
                        <Field label="Password"><input name="password" type="password" autocomplete="current-password" required /></Field>
                        <button class="primary">"Sign in"</button>
                    </form>
                </Card>
            </div>
        }
    })
}

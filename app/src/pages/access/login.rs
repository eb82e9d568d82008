use std::net::SocketAddr;

use axum::extract::ConnectInfo;
use axum::http::HeaderMap;
use axum::http::header::SET_COOKIE;
use axum::response::{IntoResponse as _, Redirect, Response};
use domain::language::Language;
use leptos::prelude::*;
use serde::{Deserialize, Serialize};
use server::features::access::{OidcAnswer, OidcStart, sign_in, sign_out};
use server::platform::http::{Form, Query, language};
use server::{Error, Result};
use tower_sessions::Session;
use tower_sessions::cookie::{Cookie, SameSite};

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
pub struct LanguageChoice {
    language: Language,
}

#[derive(Deserialize)]
pub struct Credentials {
    pub username: String,
    pub password: String,
}

pub async fn show(page: Page, Query(destination): Query<Destination>) -> Result<Response> {
    let hint = t!("nobody-can-sign-in-yet");
    let notice = (page.node.settings.oidc.is_none() && !page.node.accounts.is_set_up().await?)
        .then(|| Notice::new(Tone::Info, hint));
    Ok(form(&page.saying(notice), with_query("/login", destination), Vec::new(), String::new()))
}

pub async fn submit(
    page: Page,
    session: Session,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    Query(destination): Query<Destination>,
    Form(typed): Form<Credentials>,
) -> Result<Response> {
    match page.node.logins.check_login(&typed.username, &typed.password, peer.ip()).await {
        Ok(user) => sign_in(&page.node.logins, &session, &user)
            .await
            .map(|()| page.redirect(destination.path())),
        Err(error) => {
            let path = with_query("/login", &destination);
            Ok(form(&page.with_error(&error), path, Vec::new(), typed.username))
        }
    }
}

pub async fn begin_oidc(
    page: Page,
    headers: HeaderMap,
    Query(destination): Query<Destination>,
) -> Response {
    match page.node.logins.begin_oidc(&headers, destination.path()).await {
        Ok(OidcStart { address, cookie }) => {
            ([(SET_COOKIE, cookie)], Redirect::to(&address)).into_response()
        }
        Err(error) => again(&page, &error),
    }
}

pub async fn finish_oidc(
    page: Page,
    session: Session,
    headers: HeaderMap,
    Query(answer): Query<OidcAnswer>,
) -> Result<Response> {
    match page.node.logins.finish_oidc(&headers, answer).await {
        Ok((user, next)) => {
            sign_in(&page.node.logins, &session, &user).await.map(|()| page.redirect(&next))
        }
        Err(error) => Ok(again(&page, &error)),
    }
}

fn again(page: &Page, error: &Error) -> Response {
    error.log();
    form(&page.with_error(error), "/login".to_owned(), Vec::new(), String::new())
}

pub async fn choose_language(
    page: Page,
    Query(destination): Query<Destination>,
    Form(chosen): Form<LanguageChoice>,
) -> Response {
    let base = page.node.settings.base_path.as_str();
    let cookie = Cookie::build((language::CHOICE, chosen.language.tag()))
        .path(if base.is_empty() { "/" } else { base });
    let cookie = cookie.http_only(true).same_site(SameSite::Lax).permanent();
    ([(SET_COOKIE, cookie.to_string())], page.redirect(destination.path())).into_response()
}

pub async fn leave(page: Page, session: Session) -> Result<Response> {
    sign_out(&session).await.map(|()| page.redirect("/login"))
}

/// It posts to `path`, with the `carried` fields of another form.
pub fn form(page: &Page, path: String, carried: CarriedFields, username: String) -> Response {
    let hidden = |(name, value)| view! { <input type="hidden" name=name value=value /> };
    let settings = &page.node.settings;
    // A form that waits to be sent again cannot travel to the provider and back.
    let next = path.strip_prefix("/login").unwrap_or_default();
    let oidc = settings.oidc.is_some().then(|| format!("/login/oidc{next}"));
    let (takes_passwords, keeps_form) =
        (settings.takes_passwords(), oidc.is_some() && !carried.is_empty());
    page.render(t!("sign-in"), move || {
        let resume = keeps_form.then(|| view! {
            <form class="stack" method="post" action=href(&path)>
                {carried.clone().into_iter().map(hidden).collect_view()}
                <p class="muted">{t!("that-opens-a-new-tab")}</p>
                <button>{t!("get-my-form-back")}</button>
            </form>
        });
        let single = oidc.map(|start| view! {
            <Card title=t!("single-sign-on")>
                <div class="row"><a class="button primary" href=href(&start) target=keeps_form.then_some("_blank")>{t!("sign-in-with-your-company")}</a></div>
                {resume}
            </Card>
        });
        let password = takes_passwords.then(|| view! {
            <Card title=t!("your-account")>
                <form class="stack" method="post" action=href(&path)>
                    {carried.into_iter().map(hidden).collect_view()}
                    <Field label=t!("user-name")><input name="username" value=username autocomplete="username" required autofocus /></Field>
                    <Field label=t!("password")><input name="password" type="password" autocomplete="current-password" required /></Field>
                    <button class="primary">{t!("sign-in")}</button>
                </form>
            </Card>
        });
        view! { <div class="narrow"><h1>{t!("sign-in")}</h1> <FormOutcome /> {single} {password}</div> }
    })
}

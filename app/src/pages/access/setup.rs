use axum::response::Response;
use domain::access::{Password, User};
use leptos::prelude::*;
use serde::{Deserialize, Serialize};
use server::features::access::sign_in;
use server::platform::http::{Form, Query};
use server::{Error, Result};
use tower_sessions::Session;

use super::login::Credentials;
use crate::components::{Card, Field, FormOutcome, PostForm};
use crate::links::with_query;
use crate::page::Page;

#[derive(Serialize, Deserialize)]
pub struct Link {
    #[serde(default)]
    code: String,
}

pub async fn show(page: Page, Query(link): Query<Link>) -> Result<Response> {
    page.node.logins.check_setup_code(&link.code).await?;
    Ok(form(&page, &link, String::new()))
}

pub async fn submit(
    page: Page,
    session: Session,
    Query(link): Query<Link>,
    Form(typed): Form<Credentials>,
) -> Result<Response> {
    page.node.logins.check_setup_code(&link.code).await?;
    match create(&page, &link, &typed).await {
        Ok(user) => sign_in(&page.node.logins, &session, &user)
            .await
            .map(|()| page.redirect(crate::links::HOME)),
        Err(error) => Ok(form(&page.with_error(&error), &link, typed.username)),
    }
}

async fn create(page: &Page, link: &Link, typed: &Credentials) -> Result<User> {
    let name = typed.username.parse().map_err(Error::invalid)?;
    page.node.logins.set_up(&link.code, name, typed.password.clone().try_into()?).await
}

fn form(page: &Page, link: &Link, username: String) -> Response {
    let path = with_query("/setup", link);
    page.render(t!("set-up"), move || {
        view! {
            <div class="narrow">
                <h1>{t!("set-up-promptgate")}</h1>
                <FormOutcome />
                <Card title=t!("the-first-admin")>
                    <PostForm path>
                        <Field label=t!("user-name")><input name="username" value=username autocomplete="username" required autofocus /></Field>
                        <Field label=t!("password") hint=t!("at-least-15-characters-a")>
                            <input name="password" type="password" autocomplete="new-password" minlength=Password::MIN_CHARS required />
                        </Field>
                        <button class="primary">{t!("create-the-account")}</button>
                    </PostForm>
                </Card>
            </div>
        }
    })
}

use axum::response::Response;
use domain::access::{Password, User};
use leptos::prelude::*;
use serde::{Deserialize, Serialize};
use server::access::sign_in;
use server::http::{Form, Query};
use server::{Error, Result};
use tower_sessions::Session;

use super::login::Credentials;
use crate::components::{Card, Field, Notice, PostForm};
use crate::links::with_query;
use crate::page::Page;

#[derive(Serialize, Deserialize)]
pub struct Link {
    #[serde(default)]
    code: String,
}

pub async fn show(page: Page, link: Result<Query<Link>>) -> Response {
    page.attempt(async {
        let Query(link) = link?;
        page.services.check_setup_code(&link.code).await?;
        Ok(form(&page, &link, String::new(), None))
    })
    .await
}

pub async fn submit(
    page: Page,
    session: Session,
    link: Result<Query<Link>>,
    typed: Result<Form<Credentials>>,
) -> Response {
    page.attempt(async {
        let Query(link) = link?;
        page.services.check_setup_code(&link.code).await?;
        let Form(typed) = typed?;
        match create(&page, &link, &typed).await {
            Ok(user) => sign_in(&page.services, &session, &user)
                .await
                .map(|()| page.redirect(crate::links::HOME)),
            Err(error) => Ok(form(
                &page.with_status(error.status),
                &link,
                typed.username,
                Some((&error).into()),
            )),
        }
    })
    .await
}

async fn create(page: &Page, link: &Link, typed: &Credentials) -> Result<User> {
    let name = typed.username.parse().map_err(Error::invalid)?;
    page.services.set_up(&link.code, name, typed.password.clone().try_into()?).await
}

fn form(page: &Page, link: &Link, username: String, notice: Option<Notice>) -> Response {
    let path = with_query("/setup", link);
    page.render("Set up", move || {
        view! {
            <div class="narrow">
                <h1>"Set up promptgate"</h1>
                {notice.map(Notice::view)}
                <Card title="The first admin">
                    <PostForm path>
                        <Field label="User name"><input name="username" value=username autocomplete="username" required autofocus /></Field>
                        <Field label="Password" hint="At least 15 characters. A few words do well.">
                            <input name="password" type="password" autocomplete="new-password" minlength=Password::MIN_CHARS required />
                        </Field>
                        <button class="primary">"Create the account"</button>
                    </PostForm>
                </Card>
            </div>
        }
    })
}

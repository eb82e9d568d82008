//! The list of users, and adding one.

use axum::response::Response;
use domain::access::{Grant, NewUser, Permission, Role, User};
use leptos::prelude::*;
use serde::Deserialize;
use server::Result;
use server::platform::http::{Caller, Form};

use super::frame::AdminHeading;
use super::user;
use crate::cards::account::{NewPasswordField, StatusBadge, TimeOrNever, kind_name};
use crate::components::{Card, Field, FormOutcome, PostForm, Select, Table, Time, may, role_name};
use crate::fields::field;
use crate::links::{self, href};
use crate::page::Page;

pub const PATH: &str = "/admin/users";

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct NewUserForm {
    name: String,
    role: String,
    password: String,
    service: bool,
}

pub async fn show(page: Page) -> Result<Response> {
    list(&page, NewUserForm::default()).await
}

pub async fn add(
    page: Page,
    Caller(by): Caller,
    Form(typed): Form<NewUserForm>,
) -> Result<Response> {
    let added = async {
        let new = NewUser {
            name: field(t!("user-name"), &typed.name)?,
            role: field(t!("role"), &typed.role)?,
            grants: None,
            password: (!typed.service).then(|| typed.password.clone().try_into()).transpose()?,
            service: typed.service,
        };
        page.node.logins.add_user(&by.user, &new).await
    };
    match added.await {
        Ok(added) => Ok(page.redirect(&links::changed_user(&added.name))),
        Err(error) => list(&page.with_error(&error), typed).await,
    }
}

async fn list(page: &Page, typed: NewUserForm) -> Result<Response> {
    let users = page.node.accounts.users().await?;
    Ok(page.render(t!("users"), move || {
        let rows = users.into_iter().map(|user| view! { <Row user /> }).collect_view();
        view! {
            <AdminHeading under=PATH title=t!("users") lead=t!("an-editor-writes-and-asks") />
            <FormOutcome />
            <Card title=t!("accounts")>
                <Table columns=[t!("user"), t!("role"), t!("status"), t!("last-sign-in"), t!("created")] cards=true>{rows}</Table>
            </Card>
            {may(Permission::Administer).then(|| view! { <AddForms typed /> })}
        }
    }))
}

#[component]
fn Row(user: User) -> impl IntoView {
    let User { name, kind, role, grants, status, created_by, created_at, last_login_at, .. } = user;
    let link = href(&user::address(&name));
    let grants = role
        .has_grants()
        .then(|| view! { <small class="muted wrap">{Grant::describe_all(&grants)}</small> });
    let creator =
        created_by.map(|name| view! { <small class="muted">{t!("by-name", name)}</small> });
    view! {
        <tr>
            <th scope="row" class="wrap"><a href=link>{name.to_string()}</a> <small class="muted">{kind_name(kind)}</small></th>
            <td data-label=t!("role")>{role_name(role)} {grants}</td>
            <td data-label=t!("status")><StatusBadge status /></td>
            <td data-label=t!("last-sign-in")><TimeOrNever at=last_login_at /></td>
            <td data-label=t!("created")><Time at=created_at /> {creator}</td>
        </tr>
    }
}

#[component]
fn AddForms(typed: NewUserForm) -> impl IntoView {
    let named = |(value, role): (&'static str, Role)| (value, role_name(role));
    let [auditor, editor, releaser, admin] = [
        ("auditor", Role::Auditor),
        ("editor", Role::Editor),
        ("releaser", Role::Releaser),
        ("admin", Role::Admin),
    ]
    .map(named);
    let (people, services) = ([auditor, editor, releaser, admin], [releaser, editor, auditor]);
    let mut kept = [(typed.name, typed.role), Default::default()];
    kept.rotate_left(usize::from(typed.service));
    let [(name, role), (service_name, service_role)] = kept;
    view! {
        <Card title=t!("add-a-user")>
            <p class="muted">{t!("an-editor-or-a-releaser")} {user::second_person()}</p>
            <PostForm path=PATH>
                <div class="fields">
                    <Field label=t!("user-name")><input name="name" value=name autocomplete="off" required /></Field>
                    <Field label=t!("role")><Select name="role" options=people chosen=role /></Field>
                    <NewPasswordField label=t!("first-password") />
                </div>
                <div class="row"><button class="primary">{t!("add-the-user")}</button></div>
            </PostForm>
        </Card>
        <Card title=t!("add-a-service-account")>
            <p class="muted">{t!("nobody-signs-in-to-it")}</p>
            <PostForm path=PATH>
                <div class="fields">
                    <Field label=t!("service")><input name="name" value=service_name autocomplete="off" required /></Field>
                    <Field label=t!("acts-as")><Select name="role" options=services chosen=service_role /></Field>
                </div>
                <div class="row"><button name="service" value="true">{t!("add-the-service")}</button></div>
            </PostForm>
        </Card>
    }
}

//! The list of users, and adding one.

use axum::response::Response;
use domain::access::{Grant, NewUser, Permission, Role, User};
use leptos::prelude::*;
use serde::Deserialize;
use server::Result;
use server::platform::http::{Caller, Form};

use super::frame::AdminHeading;
use super::user;
use crate::cards::account::{NewPasswordField, StatusBadge, TimeOrNever, kind_name, role_name};
use crate::components::{Card, Choice, Field, FormOutcome, PostForm, Table, Time, may};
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
            name: field("User name", &typed.name)?,
            role: field("Role", &typed.role)?,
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
    Ok(page.render("Users", move || {
        let rows = users.into_iter().map(|user| view! { <Row user /> }).collect_view();
        view! {
            <AdminHeading under=PATH title="Users" lead="An editor writes and asks, a releaser also moves traffic, an admin may do everything, and an auditor only reads." />
            <FormOutcome />
            <Card title="Accounts">
                <Table columns=&["User", "Role", "Status", "Last sign-in", "Created"] cards=true>{rows}</Table>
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
    let creator = created_by.map(|name| view! { <small class="muted">"by " {name}</small> });
    view! {
        <tr>
            <th scope="row" class="wrap"><a href=link>{name.to_string()}</a> <small class="muted">{kind_name(kind)}</small></th>
            <td data-label="Role">{role_name(role)} {grants}</td>
            <td data-label="Status"><StatusBadge status /></td>
            <td data-label="Last sign-in"><TimeOrNever at=last_login_at /></td>
            <td data-label="Created"><Time at=created_at /> {creator}</td>
        </tr>
    }
}

#[component]
fn AddForms(typed: NewUserForm) -> impl IntoView {
    let names =
        |roles: &[Role]| roles.iter().map(|role| role_name(*role).to_owned()).collect::<Vec<_>>();
    let people = names(&[Role::Auditor, Role::Editor, Role::Releaser, Role::Admin]);
    let services = names(&[Role::Releaser, Role::Editor, Role::Auditor]);
    let mut kept = [(typed.name, typed.role), Default::default()];
    kept.rotate_left(usize::from(typed.service));
    let [(name, role), (service_name, service_role)] = kept;
    view! {
        <Card title="Add a user">
            <p class="muted">"An editor or a releaser starts with all prompts, without users' text. " {user::SECOND_PERSON}</p>
            <PostForm path=PATH>
                <div class="fields">
                    <Field label="User name"><input name="name" value=name autocomplete="off" required /></Field>
                    <Field label="Role"><Choice name="role" options=people chosen=role /></Field>
                    <NewPasswordField label="First password" />
                </div>
                <div class="row"><button class="primary">"Add the user"</button></div>
            </PostForm>
        </Card>
        <Card title="Add a service account">
            <p class="muted">"Nobody signs in to it. Its tokens keep working when the admin who made them leaves. A runtime token needs a releaser."</p>
            <PostForm path=PATH>
                <div class="fields">
                    <Field label="Service"><input name="name" value=service_name autocomplete="off" required /></Field>
                    <Field label="Acts as"><Choice name="role" options=services chosen=service_role /></Field>
                </div>
                <div class="row"><button name="service" value="true">"Add the service"</button></div>
            </PostForm>
        </Card>
    }
}

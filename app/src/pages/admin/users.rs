//! The list of users, and adding one.

use axum::response::Response;
use domain::access::{NewUser, Role, User};
use leptos::prelude::*;
use serde::Deserialize;
use server::Result;
use server::platform::http::{Caller, Form};

use super::frame::AdminHeading;
use super::user;
use crate::cards::account::{NewPasswordField, StatusBadge, TimeOrNever, role_name};
use crate::components::{Card, Choice, Field, FormOutcome, PostForm, Table, Time, may_act};
use crate::fields::field;
use crate::links::href;
use crate::page::Page;

pub const PATH: &str = "/admin/users";

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct NewUserForm {
    name: String,
    role: String,
    password: String,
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
            password: typed.password.clone().try_into()?,
        };
        page.node.accounts.add_user(&new, Some(&by.user)).await
    };
    match added.await {
        Ok(added) => Ok(page.redirect(&user::after_change(&added.name))),
        Err(error) => list(&page.with_error(&error), typed).await,
    }
}

async fn list(page: &Page, typed: NewUserForm) -> Result<Response> {
    let users = page.node.accounts.users().await?;
    Ok(page.render("Users", move || {
        let rows = users.into_iter().map(|user| view! { <Row user /> }).collect_view();
        view! {
            <AdminHeading under=PATH title="Users" lead="An admin may do everything. An auditor may only read." />
            <FormOutcome />
            <Card title="Accounts">
                <Table columns=&["User", "Role", "Status", "Last sign-in", "Created"] cards=true>{rows}</Table>
            </Card>
            {may_act().then(|| view! { <AddForm name=typed.name role=typed.role /> })}
        }
    }))
}

#[component]
fn Row(user: User) -> impl IntoView {
    let User { name, role, status, created_by, created_at, last_login_at, .. } = user;
    let link = href(&user::address(&name));
    let creator = created_by.map(|name| view! { <small class="muted">"by " {name}</small> });
    view! {
        <tr>
            <th scope="row" class="wrap"><a href=link>{name.to_string()}</a></th>
            <td data-label="Role">{role_name(role)}</td>
            <td data-label="Status"><StatusBadge status /></td>
            <td data-label="Last sign-in"><TimeOrNever at=last_login_at /></td>
            <td data-label="Created"><Time at=created_at /> {creator}</td>
        </tr>
    }
}

#[component]
fn AddForm(name: String, role: String) -> impl IntoView {
    let options = [Role::Auditor, Role::Admin].map(|role| role_name(role).to_owned()).to_vec();
    view! {
        <Card title="Add a user">
            <p class="muted">{user::SECOND_PERSON}</p>
            <PostForm path=PATH>
                <div class="fields">
                    <Field label="User name"><input name="name" value=name autocomplete="off" required /></Field>
                    <Field label="Role"><Choice name="role" options chosen=role /></Field>
                    <NewPasswordField label="First password" />
                </div>
                <div class="row"><button class="primary">"Add the user"</button></div>
            </PostForm>
        </Card>
    }
}

//! An editor's or a releaser's grants, on their page.

use axum::response::Response;
use domain::UserName;
use domain::access::{AccountEdit, Grant, Role, User};
use leptos::prelude::*;
use serde::{Deserialize, Serialize};
use server::Result;
use server::platform::http::{Form, Query};
use server::shared::Seen;

use crate::components::{Card, Field, PostForm};
use crate::fields::field;
use crate::links::{self, with_query};
use crate::page::Page;

pub const PATH: &str = "/admin/users/grants";

#[derive(Serialize, Deserialize)]
pub struct Grantee {
    name: UserName,
}

/// Removes the grant at an index, or else adds one.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct GrantForm {
    remove: Option<usize>,
    key_prefixes: String,
    scopes: String,
    read_text: bool,
    ask_only: bool,
}

impl GrantForm {
    fn read(&self) -> Result<Grant> {
        let each = |text: &str| {
            text.split([',', ' '])
                .filter(|it| !it.is_empty())
                .map(str::to_owned)
                .collect::<Vec<_>>()
        };
        Ok(Grant {
            key_prefixes: each(&self.key_prefixes)
                .iter()
                .map(|it| field(t!("keys-that-start-with"), it))
                .collect::<Result<_>>()?,
            scopes: each(&self.scopes)
                .iter()
                .map(|it| field(t!("scopes"), it))
                .collect::<Result<_>>()?,
            read_text: self.read_text,
            ask_only: self.ask_only,
        })
    }
}

pub async fn submit(
    page: Page,
    seen: Seen,
    Query(Grantee { name }): Query<Grantee>,
    Form(typed): Form<GrantForm>,
) -> Result<Response> {
    let User { mut grants, generation, .. } = page.node.accounts.account(&name).await?.user;
    // An index means what the page showed.
    if seen.0.is_some_and(|shown| shown != generation) {
        return Err(server::Error::changed(t!("nothing-was-done-because-the", name)));
    }
    match typed.remove {
        Some(index) if index < grants.len() => drop(grants.remove(index)),
        Some(_) => {}
        None => grants.push(typed.read()?),
    }
    let (by, edit) = (&page.viewer()?.user, AccountEdit::Grants(grants));
    page.node.logins.edit_user(by, &name, edit, Seen(Some(generation))).await?;
    Ok(page.redirect(&links::changed_user(&name)))
}

#[component]
pub fn GrantsCard(user: User) -> impl IntoView {
    let path = with_query(PATH, Grantee { name: user.name });
    let row = |(index, grant): (usize, &Grant)| {
        let (path, text) = (path.clone(), grant.to_string());
        view! {
            <PostForm path>
                <div class="row"><span class="wrap">{text}</span> <button class="quiet" name="remove" value=index>{t!("remove-this-grant")}</button></div>
            </PostForm>
        }
    };
    let rows = user.grants.iter().enumerate().map(row).collect_view();
    let only_asking = (user.role == Role::Releaser).then(|| view! {
        <label class="inline"><input type="checkbox" name="askOnly" value="true" /> {t!("may-only-ask-for-moves")}</label>
    });
    view! {
        <Card title=t!("grants")>
            <p class="muted">{t!("each-grant-adds-to-the")}</p>
            {rows}
            <PostForm path>
                <div class="fields">
                    <Field label=t!("keys-that-start-with") hint=t!("such-as-support-with-commas")><input name="keyPrefixes" /></Field>
                    <Field label=t!("scopes") hint=t!("where-they-move-ask-and")><input name="scopes" /></Field>
                </div>
                <label class="inline"><input type="checkbox" name="readText" value="true" /> {t!("may-read-users-text")}</label>
                {only_asking}
                <div class="row"><button>{t!("add-the-grant")}</button></div>
            </PostForm>
        </Card>
    }
}

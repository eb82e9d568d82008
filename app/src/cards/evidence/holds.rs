//! The holds in force, and the forms that keep or erase packages.

use domain::PromptKey;
use domain::access::Permission;
use domain::release::Reason;
use leptos::prelude::*;
use serde::Deserialize;
use server::Result;
use server::store::{Hold, HoldInForce, HoldRequest};

use crate::components::numbers::counted;
use crate::components::{Card, Choice, Field, PostForm, ReasonField, Table, Time, may};
use crate::fields::{field, optional};
use crate::links::{self, href};

/// The fields of any of the forms, as text, so that a wrong value can be shown again.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct CustodyForm {
    pub prompt_key: String,
    pub user_id: String,
    pub tenant_id: String,
    pub reason: String,
    pub confirmed: bool,
}

impl CustodyForm {
    pub fn terms(&self) -> Result<HoldRequest> {
        Ok(HoldRequest {
            package_id: None,
            prompt_key: optional(t!("prompt"), &self.prompt_key)?,
            user_id: optional(t!("user"), &self.user_id)?,
            tenant_id: optional(t!("tenant"), &self.tenant_id)?,
            reason: field(t!("reason"), &self.reason)?,
        })
    }
}

#[component]
pub fn Holds(holds: Vec<HoldInForce>) -> impl IntoView {
    if holds.is_empty() {
        let none = t!("none-is-in-force-so");
        return view! { <Card title=t!("legal-holds")><p class="muted">{none}</p></Card> }
            .into_any();
    }
    let columns = vec![t!("keeps"), t!("packages"), t!("placed"), t!("why"), t!("lift")];
    let columns = if may(Permission::Administer) { columns } else { columns[..4].to_vec() };
    let rows = holds.into_iter().map(|hold| view! { <Row hold /> }).collect_view();
    view! { <Card title=t!("legal-holds")><Table columns cards=true>{rows}</Table></Card> }
        .into_any()
}

#[component]
fn Row(hold: HoldInForce) -> impl IntoView {
    let HoldInForce { hold: Hold { hold_id, terms, actor, placed_at }, packages } = hold;
    let package = terms.package_id.map(|id| {
        let link = href(&links::package(&id));
        view! { <a href=link>{id}</a> }
    });
    let named = [
        terms.prompt_key.map(|key| t!("prompt-key", key)),
        terms.user_id.map(|id| t!("user-id", id)),
        terms.tenant_id.map(|id| t!("tenant-id", id)),
    ];
    let lift = may(Permission::Administer).then(|| {
        let action = links::action(&format!("/evidence/holds/{hold_id}/lift"));
        view! {
            <td>
                <form class="beside" method="post" action=action>
                    <input
                        name="reason"
                        aria-label=t!("why-it-ends")
                        placeholder=t!("why-it-ends")
                        maxlength=Reason::MAX_CHARS
                        required
                    />
                    <button class="danger">{t!("lift")}</button>
                </form>
            </td>
        }
    });
    view! {
        <tr>
            <th scope="row" class="wrap">
                {package}
                {named.map(|term| term.map(|term| view! { <div>{term}</div> }))}
                <small class="muted">{hold_id}</small>
            </th>
            <td data-label=t!("packages")>{counted(packages)}</td>
            <td data-label=t!("placed")>
                <Time at=placed_at /> <small class="muted">{t!("by-name", name = actor)}</small>
            </td>
            <td data-label=t!("why") class="wrap">{terms.reason.as_str().to_owned()}</td>
            {lift}
        </tr>
    }
}

#[component]
pub fn HoldForm(typed: CustodyForm, keys: Vec<PromptKey>) -> impl IntoView {
    let options: Vec<String> = keys.iter().map(ToString::to_string).collect();
    view! {
        <Card title=t!("place-a-hold")>
            <p class="muted">
                {t!("it-keeps-the-packages-that")}
            </p>
            <PostForm path="/evidence/holds">
                <div class="fields">
                    <Field label=t!("prompt")>
                        <Choice name="promptKey" options chosen=typed.prompt_key blank=t!("any") />
                    </Field>
                    <Field label=t!("user")><input name="userId" value=typed.user_id /></Field>
                    <Field label=t!("tenant")><input name="tenantId" value=typed.tenant_id /></Field>
                </div>
                <ReasonField typed=typed.reason />
                <div class="row"><button class="primary">{t!("place-the-hold")}</button></div>
            </PostForm>
        </Card>
    }
}

#[component]
pub fn ErasureForm(typed: CustodyForm) -> impl IntoView {
    view! {
        <Card title=t!("erase-a-users-packages")>
            <p class="muted">
                {t!("cases-made-of-them-go")}
            </p>
            <PostForm path="/evidence/erasures">
                <Field label=t!("user")><input name="userId" value=typed.user_id required /></Field>
                <ReasonField typed=typed.reason />
                <label class="inline">
                    <input type="checkbox" name="confirmed" value="true" required />
                    {t!("i-know-that-this-cannot")}
                </label>
                <div class="row"><button class="danger">{t!("erase")}</button></div>
            </PostForm>
        </Card>
    }
}

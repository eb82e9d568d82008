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
            prompt_key: optional("Prompt", &self.prompt_key)?,
            user_id: optional("User", &self.user_id)?,
            tenant_id: optional("Tenant", &self.tenant_id)?,
            reason: field("Reason", &self.reason)?,
        })
    }
}

#[component]
pub fn Holds(holds: Vec<HoldInForce>) -> impl IntoView {
    if holds.is_empty() {
        let none = "None is in force, so retention and erasure apply to every package.";
        return view! { <Card title="Legal holds"><p class="muted">{none}</p></Card> }.into_any();
    }
    let columns: &[&str] = &["Keeps", "Packages", "Placed", "Why", "Lift"];
    let columns = if may(Permission::Administer) { columns } else { &columns[..4] };
    let rows = holds.into_iter().map(|hold| view! { <Row hold /> }).collect_view();
    view! { <Card title="Legal holds"><Table columns cards=true>{rows}</Table></Card> }.into_any()
}

#[component]
fn Row(hold: HoldInForce) -> impl IntoView {
    let HoldInForce { hold: Hold { hold_id, terms, actor, placed_at }, packages } = hold;
    let package = terms.package_id.map(|id| {
        let link = href(&links::package(&id));
        view! { <a href=link>{id}</a> }
    });
    let named = [
        terms.prompt_key.map(|key| format!("Prompt {key}")),
        terms.user_id.map(|id| format!("User {id}")),
        terms.tenant_id.map(|id| format!("Tenant {id}")),
    ];
    let lift = may(Permission::Administer).then(|| {
        let action = links::action(&format!("/evidence/holds/{hold_id}/lift"));
        view! {
            <td>
                <form class="beside" method="post" action=action>
                    <input
                        name="reason"
                        aria-label="Why it ends"
                        placeholder="Why it ends"
                        maxlength=Reason::MAX_CHARS
                        required
                    />
                    <button class="danger">"Lift"</button>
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
            <td data-label="Packages">{counted(packages)}</td>
            <td data-label="Placed">
                <Time at=placed_at /> <small class="muted">"by " {actor}</small>
            </td>
            <td data-label="Why" class="wrap">{terms.reason.as_str().to_owned()}</td>
            {lift}
        </tr>
    }
}

#[component]
pub fn HoldForm(typed: CustodyForm, keys: Vec<PromptKey>) -> impl IntoView {
    let options: Vec<String> = keys.iter().map(ToString::to_string).collect();
    view! {
        <Card title="Place a hold">
            <p class="muted">
                "It keeps the packages that match all that you fill in, and has every such request sealed."
            </p>
            <PostForm path="/evidence/holds">
                <div class="fields">
                    <Field label="Prompt">
                        <Choice name="promptKey" options chosen=typed.prompt_key blank="Any" />
                    </Field>
                    <Field label="User"><input name="userId" value=typed.user_id /></Field>
                    <Field label="Tenant"><input name="tenantId" value=typed.tenant_id /></Field>
                </div>
                <ReasonField typed=typed.reason />
                <div class="row"><button class="primary">"Place the hold"</button></div>
            </PostForm>
        </Card>
    }
}

#[component]
pub fn ErasureForm(typed: CustodyForm) -> impl IntoView {
    view! {
        <Card title="Erase a user's packages">
            <p class="muted">
                "Cases made of them go too, and held ones when their hold is lifted. The reason is logged for good, so name nobody in it."
            </p>
            <PostForm path="/evidence/erasures">
                <Field label="User"><input name="userId" value=typed.user_id required /></Field>
                <ReasonField typed=typed.reason />
                <label class="inline">
                    <input type="checkbox" name="confirmed" value="true" required />
                    "I know that this cannot be undone"
                </label>
                <div class="row"><button class="danger">"Erase"</button></div>
            </PostForm>
        </Card>
    }
}

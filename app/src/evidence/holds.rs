//! The holds in force, and the forms that keep or erase packages.

use domain::PromptKey;
use domain::release::Reason;
use leptos::prelude::*;
use server::evidence::{Hold, HoldInForce};

use super::custody::Typed;
use crate::components::numbers::counted;
use crate::components::{Card, Choice, Field, PostForm, ReasonField, Table, Time};
use crate::links::{self, href};

#[component]
pub fn Holds(holds: Vec<HoldInForce>, may_act: bool) -> impl IntoView {
    if holds.is_empty() {
        let none = "None is in force, so retention and erasure apply to every package.";
        return view! { <Card title="Legal holds"><p class="muted">{none}</p></Card> }.into_any();
    }
    let columns: &[&str] = &["Keeps", "Packages", "Placed", "Why", "Lift"];
    let columns = if may_act { columns } else { &columns[..4] };
    let rows = holds.into_iter().map(|hold| view! { <Row hold may_act /> }).collect_view();
    view! { <Card title="Legal holds"><Table columns cards=true>{rows}</Table></Card> }.into_any()
}

#[component]
fn Row(hold: HoldInForce, may_act: bool) -> impl IntoView {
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
    let lift = may_act.then(|| {
        let action = href(&format!("/evidence/holds/{hold_id}/lift"));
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
pub fn HoldForm(typed: Typed, keys: Vec<PromptKey>) -> impl IntoView {
    let options: Vec<String> = keys.iter().map(ToString::to_string).collect();
    view! {
        <Card title="Place a hold">
            <p class="muted">
                "It keeps the present and future packages that match all that you fill in."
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
pub fn ErasureForm(typed: Typed) -> impl IntoView {
    view! {
        <Card title="Erase a user's packages">
            <p class="muted">
                "Held ones stay. The reason is logged for good, so name nobody in it."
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

//! What several of the admin pages show.

use domain::Timestamp;
use domain::access::{AccountEvent, EventKind, Password, Role, Status, User};
use leptos::prelude::*;

use crate::components::{Badge, Card, Fact, Field, Table, Time, Tone};

pub fn role_name(role: Role) -> &'static str {
    match role {
        Role::Admin => "Admin",
        Role::Auditor => "Auditor",
    }
}

#[component]
pub fn StatusBadge(status: Status) -> impl IntoView {
    let (tone, text) = match status {
        Status::Active => (Tone::Good, "Active"),
        Status::Disabled => (Tone::Warning, "Disabled"),
        Status::Removed => (Tone::Neutral, "Removed"),
    };
    view! { <Badge tone text /> }
}

#[component]
pub fn TimeOrNever(at: Option<Timestamp>) -> impl IntoView {
    match at {
        Some(at) => view! { <Time at /> }.into_any(),
        None => view! { <span class="muted">"Never"</span> }.into_any(),
    }
}

/// It takes no value, so a password cannot find its way back into a page.
#[component]
pub fn NewPasswordField(label: &'static str) -> impl IntoView {
    view! {
        <Field label hint="At least 15 characters. A few words do well.">
            <input name="password" type="password" autocomplete="new-password" minlength=Password::MIN_CHARS required />
        </Field>
    }
}

#[component]
pub fn Profile(user: User) -> impl IntoView {
    let User { name, role, status, created_at, last_login_at, .. } = user;
    view! {
        <Card title="Account">
            <dl class="facts">
                <Fact name="User name">{name.to_string()}</Fact>
                <Fact name="Role">{role_name(role)}</Fact>
                <Fact name="Status"><StatusBadge status /></Fact>
                <Fact name="Created"><Time at=created_at /></Fact>
                <Fact name="Last sign-in"><TimeOrNever at=last_login_at /></Fact>
            </dl>
        </Card>
    }
}

pub fn event_name(kind: EventKind) -> &'static str {
    match kind {
        EventKind::Created => "Created",
        EventKind::MadeAdmin => "Made an admin",
        EventKind::MadeAuditor => "Made an auditor",
        EventKind::Disabled => "Disabled",
        EventKind::Enabled => "Enabled",
        EventKind::Removed => "Removed",
        EventKind::PasswordChanged => "Password changed",
        EventKind::PasswordReset => "Password reset",
    }
}

#[component]
pub fn Changes(events: Vec<AccountEvent>) -> impl IntoView {
    let row = |AccountEvent { kind, actor, at }| {
        let nobody =
            if kind == EventKind::Created { "Set-up or command line" } else { "Command line" };
        let actor = actor.unwrap_or_else(|| nobody.to_owned());
        view! {
            <tr>
                <th scope="row">{event_name(kind)}</th>
                <td data-label="By" class="wrap">{actor}</td>
                <td data-label="When"><Time at /></td>
            </tr>
        }
    };
    view! {
        <Card title="Changes">
            <Table columns=&["What", "By", "When"] cards=true>{events.into_iter().map(row).collect_view()}</Table>
        </Card>
    }
}

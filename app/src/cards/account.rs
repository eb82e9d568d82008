//! An account, its tokens and its changes.

use domain::Timestamp;
use domain::access::{
    AccountEvent, AccountKind, EventKind, Grant, Password, Role, Token, TokenStatus, User,
    UserStatus,
};
use leptos::prelude::*;

use crate::components::{Badge, Card, Fact, Field, PostForm, Table, Time, Tone};

pub const NO_ACTOR: &str = "Command line, set-up or sign-on";

pub fn role_name(role: Role) -> &'static str {
    match role {
        Role::Admin => "Admin",
        Role::Auditor => "Auditor",
        Role::Editor => "Editor",
        Role::Releaser => "Releaser",
    }
}

pub fn kind_name(kind: AccountKind) -> &'static str {
    match kind {
        AccountKind::Password => "Password",
        AccountKind::Oidc => "Single sign-on",
        AccountKind::Service => "Service account",
    }
}

#[component]
pub fn StatusBadge(status: UserStatus) -> impl IntoView {
    let (tone, text) = match status {
        UserStatus::Active => (Tone::Good, "Active"),
        UserStatus::Disabled => (Tone::Warning, "Disabled"),
        UserStatus::Removed => (Tone::Neutral, "Removed"),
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
    let User { name, kind, role, grants, status, created_at, last_login_at, .. } = user;
    let grants = role
        .has_grants()
        .then(|| view! { <Fact name="Grants">{Grant::describe_all(&grants)}</Fact> });
    view! {
        <Card title="Account">
            <dl class="facts">
                <Fact name="User name">{name.to_string()}</Fact>
                <Fact name="Kind">{kind_name(kind)}</Fact>
                <Fact name="Role">{role_name(role)}</Fact>
                {grants}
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
        EventKind::MadeEditor => "Made an editor",
        EventKind::MadeReleaser => "Made a releaser",
        EventKind::GrantsChanged => "Grants changed",
        EventKind::RoleWithdrawn => "Role withdrawn",
        EventKind::TokenCreated => "Token made",
        EventKind::TokenRevoked => "Token revoked",
        EventKind::Disabled => "Disabled",
        EventKind::Enabled => "Enabled",
        EventKind::Removed => "Removed",
        EventKind::PasswordChanged => "Password changed",
        EventKind::PasswordReset => "Password reset",
    }
}

#[component]
pub fn Changes(events: Vec<AccountEvent>) -> impl IntoView {
    let row = |AccountEvent { kind, detail, actor, at }| {
        let actor = actor.unwrap_or_else(|| NO_ACTOR.to_owned());
        view! {
            <tr>
                <th scope="row">{event_name(kind)} <small class="muted wrap">{detail}</small></th>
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

#[component]
pub fn TokenCard(title: &'static str, tokens: Vec<Token>, revocable: bool) -> impl IntoView {
    if tokens.is_empty() {
        let none = "None. They are made under Admin, Tokens.";
        return view! { <Card title><p class="muted">{none}</p></Card> }.into_any();
    }
    let columns: &[&str] = &["Token", "Owner", "Kind", "Last used", "Ends", "Action"];
    let columns = if revocable { columns } else { &columns[..5] };
    let rows = tokens.into_iter().map(|token| view! { <Row token revocable /> }).collect_view();
    view! { <Card title><div class="tokens"><Table columns cards=true>{rows}</Table></div></Card> }
        .into_any()
}

#[component]
fn Row(token: Token, revocable: bool) -> impl IntoView {
    let Token { id, user, grant, status, created_at, last_used_at, revoked_at } = token;
    let ties = Some(grant.ties().join(", ")).filter(|ties| !ties.is_empty());
    let ties = ties.map(|ties| view! { <small class="muted">"only " {ties}</small> });
    let (name, scope) =
        (grant.name.unwrap_or_else(|| "Unnamed".to_owned()), grant.scope.to_string());
    let end = revoked_at.or(grant.expires_at);
    let ended = match status {
        TokenStatus::Active => None,
        TokenStatus::Expired => Some("Expired"),
        TokenStatus::Revoked => Some("Revoked"),
    };
    let path = format!("/admin/tokens/{id}/revoke");
    let revoke = revocable.then(|| {
        view! {
            <td>
                <details class="confirm">
                    <summary>"Revoke"</summary>
                    <PostForm path><div class="row"><button class="danger">"Yes, revoke"</button></div></PostForm>
                </details>
            </td>
        }
    });
    view! {
        <tr>
            <th scope="row" class="wrap">{name} <small class="muted"><code>{id}</code> ", made " <Time at=created_at /></small></th>
            <td data-label="Owner" class="long">{user.to_string()}</td>
            <td data-label="Kind" class="long">{scope} {ties}</td>
            <td data-label="Last used"><TimeOrNever at=last_used_at /></td>
            <td data-label="Ends"><TimeOrNever at=end /> " " {ended.map(|text| view! { <Badge tone=Tone::Neutral text /> })}</td>
            {revoke}
        </tr>
    }
}

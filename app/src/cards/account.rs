//! An account, its tokens and its changes.

use domain::Timestamp;
use domain::access::{
    AccountEvent, AccountKind, EventKind, Grant, Password, Token, TokenStatus, User, UserStatus,
};
use leptos::prelude::*;

use crate::components::{Badge, Card, Fact, Field, PostForm, Table, Time, Tone, role_name};

pub fn actor_name(actor: Option<String>) -> String {
    actor.unwrap_or_else(|| t!("command-line-set-up-or").to_owned())
}

pub fn kind_name(kind: AccountKind) -> &'static str {
    match kind {
        AccountKind::Password => t!("password"),
        AccountKind::Oidc => t!("single-sign-on"),
        AccountKind::Service => t!("service-account"),
    }
}

#[component]
pub fn StatusBadge(status: UserStatus) -> impl IntoView {
    let (tone, text) = match status {
        UserStatus::Active => (Tone::Good, t!("active")),
        UserStatus::Disabled => (Tone::Warning, t!("disabled")),
        UserStatus::Removed => (Tone::Neutral, t!("removed")),
    };
    view! { <Badge tone text /> }
}

#[component]
pub fn TimeOrNever(at: Option<Timestamp>) -> impl IntoView {
    match at {
        Some(at) => view! { <Time at /> }.into_any(),
        None => view! { <span class="muted">{t!("never")}</span> }.into_any(),
    }
}

/// It takes no value, so a password cannot find its way back into a page.
#[component]
pub fn NewPasswordField(label: &'static str) -> impl IntoView {
    view! {
        <Field label hint=t!("at-least-15-characters-a")>
            <input name="password" type="password" autocomplete="new-password" minlength=Password::MIN_CHARS required />
        </Field>
    }
}

#[component]
pub fn Profile(user: User) -> impl IntoView {
    let User { name, kind, role, grants, status, created_at, last_login_at, .. } = user;
    let grants = role
        .has_grants()
        .then(|| view! { <Fact name=t!("grants")>{Grant::describe_all(&grants)}</Fact> });
    view! {
        <Card title=t!("account")>
            <dl class="facts">
                <Fact name=t!("user-name")>{name.to_string()}</Fact>
                <Fact name=t!("kind")>{kind_name(kind)}</Fact>
                <Fact name=t!("role")>{role_name(role)}</Fact>
                {grants}
                <Fact name=t!("status")><StatusBadge status /></Fact>
                <Fact name=t!("created")><Time at=created_at /></Fact>
                <Fact name=t!("last-sign-in")><TimeOrNever at=last_login_at /></Fact>
            </dl>
        </Card>
    }
}

pub fn event_name(kind: EventKind) -> &'static str {
    match kind {
        EventKind::Created => t!("created"),
        EventKind::MadeAdmin => t!("made-an-admin"),
        EventKind::MadeAuditor => t!("made-an-auditor"),
        EventKind::MadeEditor => t!("made-an-editor"),
        EventKind::MadeReleaser => t!("made-a-releaser"),
        EventKind::GrantsChanged => t!("grants-changed"),
        EventKind::RoleWithdrawn => t!("role-withdrawn"),
        EventKind::TokenCreated => t!("token-made"),
        EventKind::TokenRevoked => t!("token-revoked"),
        EventKind::Disabled => t!("disabled"),
        EventKind::Enabled => t!("enabled"),
        EventKind::Removed => t!("removed"),
        EventKind::PasswordChanged => t!("password-changed"),
        EventKind::PasswordReset => t!("password-reset"),
    }
}

#[component]
pub fn Changes(events: Vec<AccountEvent>) -> impl IntoView {
    let row = |AccountEvent { kind, detail, actor, at }| {
        let actor = actor_name(actor);
        view! {
            <tr>
                <th scope="row">{event_name(kind)} <small class="muted wrap">{detail}</small></th>
                <td data-label=t!("by") class="wrap">{actor}</td>
                <td data-label=t!("when")><Time at /></td>
            </tr>
        }
    };
    view! {
        <Card title=t!("changes")>
            <Table columns=[t!("what"), t!("by"), t!("when")] cards=true>{events.into_iter().map(row).collect_view()}</Table>
        </Card>
    }
}

#[component]
pub fn TokenCard(title: &'static str, tokens: Vec<Token>, revocable: bool) -> impl IntoView {
    if tokens.is_empty() {
        let none = t!("none-they-are-made-under");
        return view! { <Card title><p class="muted">{none}</p></Card> }.into_any();
    }
    let columns =
        vec![t!("token"), t!("owner"), t!("kind"), t!("last-used"), t!("ends"), t!("action")];
    let columns = if revocable { columns } else { columns[..5].to_vec() };
    let rows = tokens.into_iter().map(|token| view! { <Row token revocable /> }).collect_view();
    view! { <Card title><div class="tokens"><Table columns cards=true>{rows}</Table></div></Card> }
        .into_any()
}

#[component]
fn Row(token: Token, revocable: bool) -> impl IntoView {
    let Token { id, user, grant, status, created_at, last_used_at, revoked_at } = token;
    let ties = Some(grant.ties().join(", ")).filter(|ties| !ties.is_empty());
    let ties = ties.map(|ties| view! { <small class="muted">{t!("only")} {ties}</small> });
    let limits = grant.has_limits().then(
        || view! { <small class="muted">{t!("up-to-limits", limits = grant.limits())}</small> },
    );
    let (name, scope) =
        (grant.name.unwrap_or_else(|| t!("unnamed").to_owned()), grant.scope.to_string());
    let end = revoked_at.or(grant.expires_at);
    let ended = match status {
        TokenStatus::Active => None,
        TokenStatus::Expired => Some(t!("expired")),
        TokenStatus::Revoked => Some(t!("revoked")),
    };
    let path = format!("/admin/tokens/{id}/revoke");
    let revoke = revocable.then(|| {
        view! {
            <td>
                <details class="confirm">
                    <summary>{t!("revoke")}</summary>
                    <PostForm path><div class="row"><button class="danger">{t!("yes-revoke")}</button></div></PostForm>
                </details>
            </td>
        }
    });
    view! {
        <tr>
            <th scope="row" class="wrap">{name} <small class="muted"><code>{id}</code> {t!("made")} <Time at=created_at /></small></th>
            <td data-label=t!("owner") class="long">{user.to_string()}</td>
            <td data-label=t!("kind") class="long">{scope} {ties} {limits}</td>
            <td data-label=t!("last-used")><TimeOrNever at=last_used_at /></td>
            <td data-label=t!("ends")><TimeOrNever at=end /> " " {ended.map(|text| view! { <Badge tone=Tone::Neutral text /> })}</td>
            {revoke}
        </tr>
    }
}

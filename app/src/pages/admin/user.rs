//! One user, and what an admin can do to their account.

use axum::response::Response;
use domain::UserName;
use domain::access::{
    AccountEdit, AccountKind, EditRefusal, Password, Permission, Principal, Role, Token, User,
    UserStatus,
};
use leptos::prelude::*;
use serde::{Deserialize, Serialize};
use server::Result;
use server::features::access::Account;
use server::platform::http::{Caller, Form, Query};
use server::shared::Seen;

use super::frame::AdminHeading;
use super::grants::GrantsCard;
use super::{account, users};
use crate::cards::account::{Changes, NewPasswordField, Profile, TokenCard, event_name};
use crate::components::{Card, FormOutcome, Notice, PostForm, Tone, may};
use crate::links::{self, href, with_query};
use crate::page::Page;

pub const PATH: &str = links::USER;

pub fn second_person() -> &'static str {
    t!("an-account-that-you-add")
}

#[derive(Serialize, Deserialize)]
pub struct UserQuery {
    name: UserName,
    /// Whether to announce the latest change.
    changed: Option<bool>,
}

#[derive(Deserialize)]
pub struct UserActionForm {
    action: UserAction,
    #[serde(default)]
    password: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum UserAction {
    Admin,
    Releaser,
    Editor,
    Auditor,
    Disable,
    Enable,
    Remove,
    Reset,
}

pub fn address(name: &UserName) -> String {
    with_query(PATH, UserQuery { name: name.clone(), changed: None })
}

pub async fn show(
    page: Page,
    Caller(by): Caller,
    Query(UserQuery { name, changed }): Query<UserQuery>,
) -> Result<Response> {
    let account = page.node.accounts.account(&name).await?;
    let latest = account.events.first().filter(|_| changed == Some(true));
    let notice = latest.map(|it| Notice::new(Tone::Good, format!("{}.", event_name(it.kind))));
    Ok(detail(&page.saying(notice), &by, account))
}

pub async fn submit(
    page: Page,
    Caller(by): Caller,
    seen: Seen,
    Query(UserQuery { name, .. }): Query<UserQuery>,
    Form(typed): Form<UserActionForm>,
) -> Result<Response> {
    match act(&page, &by.user, &name, typed, seen).await {
        Ok(user) if user.status == UserStatus::Removed => Ok(page.redirect(users::PATH)),
        Ok(_) => Ok(page.redirect(&links::changed_user(&name))),
        Err(error) => {
            let account = page.node.accounts.account(&name).await?;
            Ok(detail(&page.with_error(&error), &by, account))
        }
    }
}

async fn act(
    page: &Page,
    by: &UserName,
    name: &UserName,
    typed: UserActionForm,
    seen: Seen,
) -> Result<User> {
    let edit = match typed.action {
        UserAction::Admin => AccountEdit::Role(Role::Admin),
        UserAction::Releaser => AccountEdit::Role(Role::Releaser),
        UserAction::Editor => AccountEdit::Role(Role::Editor),
        UserAction::Auditor => AccountEdit::Role(Role::Auditor),
        UserAction::Disable => AccountEdit::Status(UserStatus::Disabled),
        UserAction::Enable => AccountEdit::Status(UserStatus::Active),
        UserAction::Remove => AccountEdit::Status(UserStatus::Removed),
        UserAction::Reset => {
            let password = Password::try_from(typed.password)?;
            return page.node.accounts.reset_password(name, &password, Some(by)).await;
        }
    };
    page.node.logins.edit_user(by, name, edit, seen).await
}

fn detail(page: &Page, by: &Principal, account: Account) -> Response {
    let Account { user, is_last_admin, tokens, events } = account;
    let (title, is_own) = (user.name.to_string(), by.user == user.name);
    page.at_revision(user.generation).render(&title.clone(), move || {
        let forms = may(Permission::Administer).then(|| {
            let access = access(&user, &tokens, is_last_admin);
            let password = (user.kind == AccountKind::Password).then(|| password(&user, is_own));
            let grants = (user.role.has_grants() && user.kind != AccountKind::Oidc)
                .then(|| view! { <GrantsCard user=user.clone() /> });
            view! { {grants} <div class="halves">{access} {password}</div> }
        });
        view! {
            <AdminHeading under=users::PATH title lead=t!("any-change-to-an-account") />
            <FormOutcome />
            <Profile user />
            {forms}
            <TokenCard title=t!("tokens") tokens revocable=may(Permission::Administer) />
            <Changes events />
        }
    })
}

fn access(user: &User, tokens: &[Token], is_last_admin: bool) -> AnyView {
    if is_last_admin {
        let why = t!("this-is-the-last-admin");
        return view! { <Card title=t!("access")><p class="muted">{why}</p></Card> }.into_any();
    }
    let revoked = |count: usize| match count {
        0 => t!("no-token-is-affected").to_owned(),
        1 => t!("n-1-token-is-revoked-for").to_owned(),
        _ => t!("tokens-are-revoked-for-good", count),
    };
    let roles = [
        (Role::Admin, "admin", t!("make-an-admin"), t!("they-may-then-do-everything")),
        (Role::Releaser, "releaser", t!("make-a-releaser"), t!("they-may-then-edit-release")),
        (Role::Editor, "editor", t!("make-an-editor"), t!("they-may-then-edit-and")),
        (Role::Auditor, "auditor", t!("make-an-auditor"), t!("they-may-then-only-read")),
    ];
    let mut offers = Vec::new();
    for (role, action, label, effect) in roles.into_iter().filter(|(role, ..)| *role != user.role) {
        let unsuited = tokens.iter().filter(|token| !token.grant.suits(role)).count();
        let is_possible = user
            .edited(&AccountEdit::Role(role), &[])
            .err()
            .is_none_or(|why| matches!(why, EditRefusal::LastAdmin(_)));
        offers.extend(
            is_possible.then(|| (action, label, format!("{effect} {}", revoked(unsuited)))),
        );
    }
    if user.is_active() {
        let effect = t!("they-can-no-longer-sign", tokens = revoked(tokens.len()));
        offers.push(("disable", t!("disable"), effect));
    } else {
        offers.extend([
            ("enable", t!("enable"), t!("they-can-sign-in-again").to_owned()),
            ("remove", t!("remove"), t!("this-cannot-be-undone-and").to_owned()),
        ]);
    }
    let offer = |(action, label, effect): (&'static str, &'static str, String)| {
        let path = address(&user.name);
        let look = if matches!(action, "admin" | "releaser" | "editor" | "enable") {
            "primary"
        } else {
            "danger"
        };
        view! {
            <details class="confirm">
                <summary>{label}</summary>
                <PostForm path>
                    <p>{effect}</p>
                    <div class="row"><button class=look name="action" value=action>{t!("yes-act", act = label.to_lowercase())}</button></div>
                </PostForm>
            </details>
        }
    };
    let offers = offers.into_iter().map(offer).collect_view();
    view! { <Card title=t!("access")><p class="muted">{second_person()}</p> {offers}</Card> }
        .into_any()
}

fn password(user: &User, is_own: bool) -> AnyView {
    if is_own {
        return view! {
            <Card title=t!("password")>
                <p class="muted">{t!("change-your-own-on")} <a href=href(account::PATH)>{t!("your-accounts-page")}</a> "."</p>
            </Card>
        }
        .into_any();
    }
    let path = address(&user.name);
    view! {
        <Card title=t!("password")>
            <p class="muted">{t!("pass-the-new-one-on")}</p>
            <PostForm path>
                <NewPasswordField label=t!("new-password") />
                <div class="row"><button name="action" value="reset">{t!("reset-the-password")}</button></div>
            </PostForm>
        </Card>
    }
    .into_any()
}

//! The console's addresses, without the base path. [`href`] and `Page::redirect` add that.

use domain::inspection::Verdict;
use domain::release::VersionQuery;
use domain::{PromptKey, Scope, Version};
use leptos::prelude::use_context;
use serde::Serialize;
use server::api::{FORM_KEY, FORM_REVISION};
use server::features::traffic::TrafficQuery;
use server::platform::settings::BasePath;
use server::store::{AnswersQuery, PackageQuery};

pub const HOME: &str = "/home";
pub const CUSTODY: &str = "/evidence/custody";
pub const WEBHOOKS: &str = "/admin/webhooks";
pub const MODELS: &str = "/models";

/// A path as a link or a form must name it. Call it while a page renders.
pub fn href(path: &str) -> String {
    format!("{}{path}", use_context::<BasePath>().unwrap_or_default().as_str())
}

/// The revision of what a page shows, for its forms to name.
#[derive(Clone, Copy)]
pub struct ShownRevision(pub Option<i64>);

/// Where a form posts to: with a key that makes a repeat harmless, and the revision that the page
/// shows. Call it while a page renders.
pub fn action(path: &str) -> String {
    let (mark, key) = (if path.contains('?') { '&' } else { '?' }, server::random_secret::<18>());
    let shown = use_context::<ShownRevision>().and_then(|ShownRevision(revision)| revision);
    let shown = shown.map(|revision| format!("&{FORM_REVISION}={revision}")).unwrap_or_default();
    format!("{}{mark}{FORM_KEY}={key}{shown}", href(path))
}

/// Keys hold slashes and any script, so they travel in the query.
pub fn with_query(path: &str, query: impl Serialize) -> String {
    let query = serde_urlencoded::to_string(query).unwrap_or_default();
    let filled: Vec<&str> = query.split_terminator('&').filter(|it| !it.ends_with('=')).collect();
    if filled.is_empty() { path.to_owned() } else { format!("{path}?{}", filled.join("&")) }
}

pub fn release(scope: &Scope, key: &PromptKey, version: &Version) -> String {
    of_release("/releases/detail", scope, key, version)
}

pub fn stop(scope: &Scope, key: &PromptKey, version: &Version) -> String {
    of_release("/releases/stop", scope, key, version)
}

fn of_release(path: &str, scope: &Scope, key: &PromptKey, version: &Version) -> String {
    let release = VersionQuery {
        registry_scope: scope.clone(),
        prompt_key: key.clone(),
        prompt_version: version.clone(),
    };
    with_query(path, release)
}

pub fn compare(key: &PromptKey, base: &Version, candidate: &Version) -> String {
    with_query(
        "/releases/compare",
        [("promptKey", key.as_str()), ("base", base.as_str()), ("candidate", candidate.as_str())],
    )
}

pub fn prompt(key: &PromptKey) -> String {
    of_prompt("/prompts/detail", key)
}

pub fn prompt_in(key: &PromptKey, scope: &Scope) -> String {
    let asked = TrafficQuery {
        prompt_key: Some(key.clone()),
        registry_scope: scope.clone(),
        ..Default::default()
    };
    with_query("/prompts/detail", asked)
}

pub fn of_prompt(path: &str, key: &PromptKey) -> String {
    with_query(path, [("promptKey", key)])
}

pub fn quality(key: &PromptKey, scope: &Scope) -> String {
    let scope = if scope.is_global() { "" } else { scope.as_str() };
    with_query("/quality", [("promptKey", key.as_str()), ("registryScope", scope)])
}

pub fn worst_answers(asked: &AnswersQuery) -> String {
    with_query("/quality/answers", asked)
}

pub fn review(key: &PromptKey, candidate: Option<&Version>) -> String {
    let candidate = candidate.map_or("", Version::as_str);
    with_query("/quality/review", [("promptKey", key.as_str()), ("promptVersion", candidate)])
}

pub fn draft(id: &str) -> String {
    format!("/drafts/{id}")
}

/// `field` is `draftId` or `promptVersion`.
/// With the scope that it is to be shipped to.
pub fn draft_for(id: &str, scope: &Scope) -> String {
    if scope.is_global() { draft(id) } else { with_query(&draft(id), [("registryScope", scope)]) }
}

pub fn playground(key: &PromptKey, field: &str, value: &str) -> String {
    with_query("/playground", [("promptKey", key.as_str()), (field, value)])
}

pub fn inspected(key: &str, version: &str, verdict: Verdict) -> String {
    let query = [("promptKey", key), ("promptVersion", version), ("verdict", &verdict.to_string())];
    with_query("/inspector/packages", query)
}

pub fn history(key: &PromptKey) -> String {
    with_query("/history", [("promptKey", key)])
}

pub fn evaluation(id: &str) -> String {
    format!("/evaluations/{id}")
}

pub fn rollout(id: domain::ShortHash) -> String {
    format!("/rollouts/{id}")
}

pub fn package(id: &str) -> String {
    format!("/evidence/packages/{id}")
}

pub fn inspection(package_id: &str) -> String {
    format!("/inspector/packages/{package_id}")
}

/// The API's own route, which takes a session as well as a token.
pub fn export(selection: &PackageQuery) -> String {
    with_query("/api/v1/evidence/export", selection)
}

pub const USER: &str = "/admin/users/detail";

/// A user's page, announcing the latest change.
pub fn changed_user(name: &domain::UserName) -> String {
    with_query(USER, [("name", name.as_str()), ("changed", "true")])
}

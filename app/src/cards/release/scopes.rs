//! Scopes with an ACTIVE version of their own, which the global scope's moves do not reach.

use std::collections::BTreeMap;

use domain::release::VersionQuery;
use domain::{PromptKey, Scope, Version};
use leptos::prelude::*;

use crate::components::{Card, PostForm, ReasonField};
use crate::links::{self, href, with_query};

#[component]
pub fn ScopesApart(key: PromptKey, scopes: BTreeMap<Scope, Version>) -> impl IntoView {
    let one = |(scope, version): (&Scope, &Version)| {
        view! { <li><a href=href(&links::release(scope, &key, version))>{t!("scope-stays-on-version", scope, version)}</a></li> }
    };
    let all = scopes.iter().map(one).collect_view();
    (!scopes.is_empty()).then(|| view! {
        <div class="notice warning" role="note"><p>{t!("a-global-move-does-not")}</p> <ul>{all}</ul></div>
    })
}

#[component]
pub fn FollowCard(release: VersionQuery, typed: String) -> impl IntoView {
    view! {
        <Card title=t!("follow-the-global-scope-again")>
            <p class="muted">{t!("this-scope-gives-up-its")}</p>
            <PostForm path=with_query("/releases/follow", &release)>
                <ReasonField typed />
                <div class="row"><button name="follow" value="true">{t!("follow-the-global-scope")}</button></div>
            </PostForm>
        </Card>
    }
}

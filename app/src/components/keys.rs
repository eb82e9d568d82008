//! Searching and paging a list of prompt keys, which the board and the list of prompts share.

use domain::PromptKey;
use leptos::prelude::*;
use serde::{Deserialize, Serialize};

use super::layout::Pager;
use crate::links::with_query;

const PAGE_SIZE: usize = 20;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct KeySearch {
    #[serde(alias = "promptKey")]
    pub q: String,
    pub registry_scope: String,
    page: usize,
}

impl KeySearch {
    /// This page's keys, and whether there are more.
    pub fn select(&self, mut keys: Vec<PromptKey>) -> (Vec<PromptKey>, bool) {
        let wanted = self.q.trim().to_lowercase();
        keys.retain(|key| key.as_str().to_lowercase().contains(&wanted));
        let mut rest = keys.into_iter().skip(self.page.saturating_mul(PAGE_SIZE));
        (rest.by_ref().take(PAGE_SIZE).collect(), rest.next().is_some())
    }

    pub fn pager(&self, path: &str, has_more: bool) -> impl IntoView + use<> {
        let at = |page: usize| with_query(path, Self { page, ..self.clone() });
        let links = [
            (t!("previous"), self.page.checked_sub(1).map(at)),
            (t!("next"), has_more.then(|| at(self.page + 1))),
        ];
        view! { <Pager links /> }
    }
}

use domain::PromptKey;
use domain::inspection::{Check, Outcome, Verdict};
use engine::prompt::RulingResult::{Fallback, Met, MetOnRetry, MinimumActionViolation};
use leptos::prelude::*;
use serde::{Deserialize, Serialize};
use server::Result;
use server::store::InspectionQuery;

use crate::components::{Choice, Field, PeriodFields};
use crate::fields::{optional, since, until};
use crate::links::{href, with_query};

pub const LIST: &str = "/inspector/packages";

/// The search as text, so that a wrong value can be shown again.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct InspectorFilter {
    pub from: String,
    pub to: String,
    pub prompt_key: String,
    pub prompt_version: String,
    pub verdict: String,
    pub check_code: String,
    pub outcome: String,
    pub entry: String,
    pub resource: String,
    pub minimum_action: String,
    pub page: Option<usize>,
}

impl InspectorFilter {
    pub fn query(&self) -> Result<InspectionQuery> {
        Ok(InspectionQuery {
            from: since(t!("from"), &self.from)?,
            to: until(t!("to"), &self.to)?,
            prompt_key: optional(t!("prompt"), &self.prompt_key)?,
            prompt_version: optional(t!("version"), &self.prompt_version)?,
            verdict: optional(t!("verdict"), &self.verdict)?,
            check_code: optional(t!("check"), &self.check_code)?,
            outcome: optional(t!("outcome"), &self.outcome)?,
            entry: optional(t!("entry"), &self.entry)?,
            resource: optional(t!("resource"), &self.resource)?,
            minimum_action: optional(t!("minimum-action"), &self.minimum_action)?,
            page: self.page,
            ..InspectionQuery::default()
        })
    }

    /// Only what the dashboard goes by.
    pub fn period(&self) -> Self {
        let Self { from, to, prompt_key, .. } = self.clone();
        Self { from, to, prompt_key, ..Self::default() }
    }

    /// The address of this search's list, after a change to it.
    pub fn list(&self, change: impl FnOnce(&mut Self)) -> String {
        let mut changed = self.clone();
        change(&mut changed);
        with_query(LIST, changed)
    }
}

#[component]
pub fn PromptField(keys: Vec<PromptKey>, chosen: String) -> impl IntoView {
    view! {
        <Field label=t!("prompt")><Choice name="promptKey" options=names(keys) chosen blank=t!("all") /></Field>
    }
}

#[component]
pub fn FilterForm(filter: InspectorFilter, keys: Vec<PromptKey>) -> impl IntoView {
    let clear = (filter != InspectorFilter::default())
        .then(|| view! { <a href=href(LIST)>{t!("clear")}</a> });
    let rulings = names([Met, MinimumActionViolation, MetOnRetry, Fallback]);
    let outcomes = names([Outcome::Mismatch, Outcome::Unverifiable, Outcome::Matched]);
    view! {
        <form class="card search" role="search" method="get" action=href(LIST)>
            <PromptField keys chosen=filter.prompt_key />
            <Field label=t!("version")><input name="promptVersion" value=filter.prompt_version /></Field>
            <Field label=t!("verdict")>
                <Choice name="verdict" options=names(Verdict::all()) chosen=filter.verdict blank=t!("all") />
            </Field>
            <Field label=t!("check")>
                <Choice name="checkCode" options=names(Check::all()) chosen=filter.check_code blank=t!("all") />
            </Field>
            <Field label=t!("outcome")>
                <Choice name="outcome" options=outcomes chosen=filter.outcome blank=t!("any") />
            </Field>
            <Field label=t!("entry")><input name="entry" value=filter.entry /></Field>
            <Field label=t!("resource")><input name="resource" value=filter.resource /></Field>
            <Field label=t!("minimum-action")>
                <Choice name="minimumAction" options=rulings chosen=filter.minimum_action blank=t!("any") />
            </Field>
            <PeriodFields from=filter.from to=filter.to />
            <div class="row"><button class="primary">{t!("search")}</button> {clear}</div>
        </form>
    }
}

fn names(all: impl IntoIterator<Item: ToString>) -> Vec<String> {
    all.into_iter().map(|each| each.to_string()).collect()
}

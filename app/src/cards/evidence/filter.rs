use domain::PromptKey;
use leptos::prelude::*;
use serde::{Deserialize, Serialize};
use server::Result;
use server::store::PackageQuery;

use crate::components::{Choice, Field, PeriodFields};
use crate::fields::{optional, since, until};
use crate::links::href;

/// The search as text, so that a wrong value can be shown again.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct EvidenceFilter {
    request: String,
    user_id: String,
    tenant_id: String,
    prompt_key: String,
    prompt_version: String,
    stage: String,
    from: String,
    to: String,
    pub before: Option<i64>,
}

impl EvidenceFilter {
    pub fn query(&self) -> Result<PackageQuery> {
        Ok(PackageQuery {
            request: optional("Request", &self.request)?,
            user_id: optional("User", &self.user_id)?,
            tenant_id: optional("Tenant", &self.tenant_id)?,
            prompt_key: optional("Prompt", &self.prompt_key)?,
            prompt_version: optional("Version", &self.prompt_version)?,
            stage: optional("Stage", &self.stage)?,
            from: since("From", &self.from)?,
            to: until("To", &self.to)?,
            before: self.before,
            ..PackageQuery::default()
        })
    }

    pub fn at(&self, before: Option<i64>) -> Self {
        Self { before, ..self.clone() }
    }

    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

#[component]
pub fn FilterForm(filter: EvidenceFilter, keys: Vec<PromptKey>) -> impl IntoView {
    let clear = (!filter.is_empty()).then(|| view! { <a href=href("/evidence")>"Clear"</a> });
    let keys: Vec<String> = keys.iter().map(ToString::to_string).collect();
    let stages = vec!["DECISION".to_owned(), "SHADOW".to_owned()];
    let hint = "Request, correlation or package id";
    view! {
        <form class="card search" role="search" method="get" action=href("/evidence")>
            <div class="whole">
                <Field label="Request">
                    <input name="request" value=filter.request placeholder=hint />
                </Field>
            </div>
            <Field label="User"><input name="userId" value=filter.user_id /></Field>
            <Field label="Tenant"><input name="tenantId" value=filter.tenant_id /></Field>
            <Field label="Prompt">
                <Choice name="promptKey" options=keys chosen=filter.prompt_key blank="All" />
            </Field>
            <Field label="Version">
                <input name="promptVersion" value=filter.prompt_version />
            </Field>
            <Field label="Stage">
                <Choice name="stage" options=stages chosen=filter.stage blank="All" />
            </Field>
            <PeriodFields from=filter.from to=filter.to />
            <div class="row"><button class="primary">"Search"</button> {clear}</div>
        </form>
    }
}

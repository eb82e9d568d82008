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
    registry_scope: String,
    prompt_version: String,
    stage: String,
    from: String,
    to: String,
    pub before: Option<i64>,
}

impl EvidenceFilter {
    pub fn query(&self) -> Result<PackageQuery> {
        Ok(PackageQuery {
            request: optional(t!("request"), &self.request)?,
            user_id: optional(t!("user"), &self.user_id)?,
            tenant_id: optional(t!("tenant"), &self.tenant_id)?,
            prompt_key: optional(t!("prompt"), &self.prompt_key)?,
            prompt_version: optional(t!("version"), &self.prompt_version)?,
            registry_scope: optional(t!("scope"), &self.registry_scope)?,
            stage: optional(t!("stage"), &self.stage)?,
            from: since(t!("from"), &self.from)?,
            to: until(t!("to"), &self.to)?,
            before: self.before,
            ..PackageQuery::default()
        })
    }

    pub fn key(&self) -> Option<PromptKey> {
        self.prompt_key.parse().ok()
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
    let clear = (!filter.is_empty()).then(|| view! { <a href=href("/evidence")>{t!("clear")}</a> });
    let keys: Vec<String> = keys.iter().map(ToString::to_string).collect();
    let stages = vec!["DECISION".to_owned(), "SHADOW".to_owned()];
    let hint = t!("request-correlation-or-package-id");
    view! {
        <form class="card search" role="search" method="get" action=href("/evidence")>
            <div class="whole">
                <Field label=t!("request")>
                    <input name="request" value=filter.request placeholder=hint />
                </Field>
            </div>
            <Field label=t!("user")><input name="userId" value=filter.user_id /></Field>
            <Field label=t!("tenant")><input name="tenantId" value=filter.tenant_id /></Field>
            <Field label=t!("prompt")>
                <Choice name="promptKey" options=keys chosen=filter.prompt_key blank=t!("all") />
            </Field>
            <Field label=t!("version")>
                <input name="promptVersion" value=filter.prompt_version />
            </Field>
            <Field label=t!("scope")><input name="registryScope" value=filter.registry_scope /></Field>
            <Field label=t!("stage")>
                <Choice name="stage" options=stages chosen=filter.stage blank=t!("all") />
            </Field>
            <PeriodFields from=filter.from to=filter.to />
            <div class="row"><button class="primary">{t!("search")}</button> {clear}</div>
        </form>
    }
}

//! The part of Langfuse's API that its clients read prompts from.

use std::num::NonZeroUsize;
use std::sync::Arc;

use domain::access::{Permission, Principal};
use domain::{Object, PromptKey, Timestamp, Version};
use engine::bundle::Bundle;
use engine::langfuse::LangfusePrompt;
use engine::prompt::LangfuseKind;
use engine::registry::State;
use engine::select::{Deployment, RuntimeError};
use engine::text::excerpt;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::platform::{Error, Result, Settings};
use crate::shared::{Prompts, Snapshots};

const PRODUCTION: &str = "production";
const LATEST: &str = "latest";

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct VersionOrLabel {
    /// From 1, in order of registration.
    version: Option<usize>,
    /// `production` (the default), `latest`, or the name of a scope.
    label: Option<String>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct LangfuseFilter {
    name: Option<String>,
    label: Option<String>,
    /// No prompt has one.
    tag: Option<String>,
    from_updated_at: Option<Timestamp>,
    to_updated_at: Option<Timestamp>,
    page: Option<NonZeroUsize>,
    /// 10 by default, and at most 100.
    limit: Option<NonZeroUsize>,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "LangfuseList")]
pub(crate) struct Listing {
    data: Vec<LangfuseEntry>,
    meta: Meta,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(inline)]
struct LangfuseEntry {
    name: PromptKey,
    r#type: LangfuseKind,
    versions: Vec<usize>,
    labels: Vec<String>,
    tags: Vec<String>,
    last_updated_at: Timestamp,
    last_config: Object,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(inline)]
struct Meta {
    page: usize,
    limit: usize,
    total_items: usize,
    total_pages: usize,
}

/// A version that the caller may have.
struct Offer<'a> {
    number: usize,
    version: &'a Version,
    labels: Vec<String>,
}

impl LangfuseFilter {
    fn admits(&self, offer: &Offer<'_>) -> bool {
        self.label.iter().all(|label| offer.labels.contains(label))
    }
}

fn updated_at(deployment: &Deployment) -> Option<Timestamp> {
    deployment.registry.releases.iter().map(|release| release.updated_at).max()
}

pub struct LangfuseApi {
    pub(crate) settings: Arc<Settings>,
    pub(crate) snapshots: Arc<Snapshots>,
    pub(crate) prompts: Arc<Prompts>,
}

impl LangfuseApi {
    pub(crate) async fn langfuse_prompt(
        &self,
        by: &Principal,
        name: &str,
        choice: &VersionOrLabel,
    ) -> Result<LangfusePrompt> {
        let key = name.parse().map_err(|error| Error::not_found("UNKNOWN_PROMPT_KEY", error))?;
        let deployment = self.snapshots.deployment(by, &key)?;
        if deployment.registry.archived {
            return Err(RuntimeError::Archived(key).into());
        }
        let label = choice.label.as_deref().unwrap_or(PRODUCTION);
        let is_wanted = |offer: &Offer<'_>| match choice.version {
            Some(number) => offer.number == number,
            None => offer.labels.iter().any(|own| own == label),
        };
        if choice.version.is_some() && choice.label.is_some() {
            return Err(Error::invalid("give `version` or `label`, not both"));
        }
        let Some(offer) = self.offers(by, &deployment).into_iter().find(is_wanted) else {
            return Err(match choice.version {
                None if label == PRODUCTION => {
                    RuntimeError::NothingActive(key.clone(), by.runtime_scope(&key, None)?).into()
                }
                _ if !by.may(Permission::Read) => Error::forbidden(
                    "FORBIDDEN",
                    "a runtime token gets only an ACTIVE version; ask for the label `production`",
                ),
                Some(number) => {
                    Error::not_found("UNKNOWN_VERSION", format!("{key} has no version {number}"))
                }
                None => {
                    let message = format!("{key} has no label {:?}", excerpt(label, 60));
                    Error::not_found("UNKNOWN_LABEL", message)
                }
            });
        };

        let bundle = self.compiled(&deployment, offer.version).await?;
        let body = bundle.langfuse_body(&self.settings.limits).map_err(|why| {
            let message = format!(
                "Langfuse's clients would not render {key} {} as promptgate does: {why}. \
                 Use /api/v1/render or the gateway",
                offer.version
            );
            Error::unprocessable("RENDERS_DIFFERENTLY", message)
        })?;
        Ok(LangfusePrompt {
            name: key.to_string(),
            version: offer.number,
            body,
            config: bundle.langfuse_config().into(),
            labels: offer.labels,
            tags: Vec::new(),
            commit_message: Some(bundle.manifest().change_summary.clone()),
            resolution_graph: None,
        })
    }

    pub(crate) async fn langfuse_list(
        &self,
        by: &Principal,
        filter: &LangfuseFilter,
    ) -> Result<Listing> {
        let snapshot = self.snapshots.current();
        let all = snapshot.deployments.values().map(Arc::as_ref);
        let found: Vec<_> = all.filter(|deployment| self.lists(by, filter, deployment)).collect();

        let page = filter.page.map_or(1, NonZeroUsize::get);
        let limit = filter.limit.map_or(10, |limit| limit.get().min(100));
        let total_items = found.len();
        let mut data = Vec::new();
        let shown = found.into_iter().skip((page - 1).saturating_mul(limit)).take(limit);
        for deployment in shown {
            let mut offers = self.offers(by, deployment);
            offers.retain(|offer| filter.admits(offer));
            let Some((last, last_updated_at)) = offers.last().zip(updated_at(deployment)) else {
                continue;
            };
            // A record has no content, and is listed all the same.
            let bundle = match self.compiled(deployment, last.version).await {
                Err(error) if error.status.is_server_error() => return Err(error),
                bundle => bundle.ok(),
            };
            data.push(LangfuseEntry {
                name: deployment.registry.key.clone(),
                r#type: bundle.as_ref().map_or(LangfuseKind::Text, |bundle| bundle.langfuse_kind()),
                versions: offers.iter().map(|offer| offer.number).collect(),
                labels: offers.iter().flat_map(|offer| offer.labels.clone()).collect(),
                tags: Vec::new(),
                last_updated_at,
                last_config: bundle.map(|bundle| bundle.langfuse_config()).unwrap_or_default(),
            });
        }
        let total_pages = total_items.div_ceil(limit);
        Ok(Listing { data, meta: Meta { page, limit, total_items, total_pages } })
    }

    /// Asked of every prompt for the list's total, so it does no more than the filter needs.
    fn lists(&self, by: &Principal, filter: &LangfuseFilter, deployment: &Deployment) -> bool {
        let registry = &deployment.registry;
        let in_time = filter.from_updated_at.is_none_or(|at| updated_at(deployment) >= Some(at))
            && filter.to_updated_at.is_none_or(|at| updated_at(deployment) < Some(at));
        let is_offered = || {
            if filter.label.is_none() && by.may(Permission::Read) {
                by.runtime_scope(&registry.key, None).is_ok() && !deployment.versions.is_empty()
            } else {
                self.offers(by, deployment).iter().any(|offer| filter.admits(offer))
            }
        };
        filter.name.iter().all(|name| name == registry.key.as_str())
            && filter.tag.is_none()
            && !registry.archived
            && !registry.releases.is_empty()
            && in_time
            && is_offered()
    }

    /// Anything but an ACTIVE version would be a way round the gate for a runtime token.
    fn offers<'a>(&self, by: &Principal, deployment: &'a Deployment) -> Vec<Offer<'a>> {
        let Deployment { registry, versions, .. } = deployment;
        let Ok(own) = by.runtime_scope(&registry.key, None) else { return Vec::new() };
        let active = registry.serving(&own).active.map(|release| &release.version);
        let configured = self.settings.configured_version(&registry.key);
        let live = configured.filter(|it| deployment.bundles.contains_key(it)).or(active);
        let sees_all = by.may(Permission::Read);

        let offer = |(number, version): (usize, &'a Version)| {
            let scopes = registry.scopes().into_iter().filter(|scope| {
                !scope.is_global()
                    && ![PRODUCTION, LATEST].contains(&scope.as_str())
                    && registry.state(scope, version) == State::Active
                    && by.runtime_scope(&registry.key, Some(scope)).is_ok()
            });
            let named = [
                (PRODUCTION, live == Some(version)),
                (LATEST, sees_all && number == versions.len()),
            ];
            let named = named.into_iter().filter(|(_, has)| *has).map(|(label, _)| label);
            let labels: Vec<String> =
                named.chain(scopes.map(|scope| scope.as_str())).map(Into::into).collect();
            (sees_all || !labels.is_empty()).then_some(Offer { number, version, labels })
        };
        (1..).zip(versions).filter_map(offer).collect()
    }

    async fn compiled(&self, deployment: &Deployment, version: &Version) -> Result<Arc<Bundle>> {
        match deployment.bundles.get(version) {
            Some(bundle) => Ok(bundle.clone()),
            None => self.prompts.runnable_bundle(&deployment.registry.key, version).await,
        }
    }
}

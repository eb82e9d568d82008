//! Which bundle answers a request.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::IntoStaticStr;

use super::signed::{EventPin, PIN_LIFETIME};
use super::{Counted, RequestId, Signer};
use crate::bundle::Bundle;
use crate::prepare::{Event, PrepareError, Prepared, RenderRequest, prepare};
use crate::registry::{Assign, Canary, Registry, Release, Share, State};
use crate::{Digest, Limits, PromptKey, Scope, ShortHash, Timestamp, Version};

/// One key's releases and compiled bundles: all that its requests need.
#[derive(Debug, Clone)]
pub struct Deployment {
    pub registry: Registry,
    pub bundles: HashMap<Version, Arc<Bundle>>,
    /// Every version, in order of registration.
    pub versions: Vec<Version>,
    /// In bytes. A request may have to hold that much of the prompt.
    pub largest_bundle: usize,
}

#[derive(Debug, Clone, Copy)]
pub enum Selector<'a> {
    Registry,
    /// The settings name the version, and the gate is bypassed.
    Configuration(Option<&'a Version>),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, IntoStaticStr, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
pub enum Source {
    /// No choice was made, or the chosen version could not run: the ACTIVE release answers.
    BuildDefault,
    Configuration,
    Registry,
    Canary,
}

/// The arm of a request that a canary could have answered.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Assignment {
    /// Names the canary: by its guard's plan, or else by its salt.
    #[serde(rename = "r")]
    pub rollout: ShortHash,
    #[serde(rename = "p")]
    pub share: Share,
    /// True even if the canary then failed to render, which counts against it.
    #[serde(rename = "c")]
    pub canary: bool,
    /// Under a guard, a digest of what was drawn: the requester, or the request.
    #[serde(rename = "u", default, skip_serializing_if = "Option::is_none")]
    pub unit: Option<ShortHash>,
}

pub struct Context<'a> {
    pub scope: &'a Scope,
    /// In an open scope, a request counts for no canary but that scope's own.
    pub is_open: bool,
    pub selector: Selector<'a>,
    /// Whether the caller can run a bundle. The gateway needs its provider; a render does not.
    pub can_run: &'a (dyn Fn(&Bundle) -> bool + Sync),
    /// Whether promptgate makes the call itself.
    pub observed: bool,
    pub signer: &'a Signer,
    pub limits: &'a Limits,
    pub now: Timestamp,
    /// New for each request, and not to be guessed.
    pub nonce: &'a str,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum RuntimeError {
    #[error("{0} is archived")]
    Archived(PromptKey),
    #[error(
        "{0} has no ACTIVE version in {1}; release one with `promptgate release {0} VERSION --to ACTIVE`"
    )]
    NothingActive(PromptKey, Scope),
    #[error(
        "{0} {1} cannot run here: its content does not verify, or its provider is not configured"
    )]
    CannotRun(PromptKey, Version),
    #[error("the pin was not issued for this prompt, scope and event id")]
    ForeignPin,
    #[error(transparent)]
    Prepare(#[from] PrepareError),
}

#[derive(Debug)]
pub struct Selected<'a> {
    pub bundle: &'a Arc<Bundle>,
    pub source: Source,
    pub prepared: Prepared<'a>,
    pub pin: String,
    pub request_id: String,
    /// What `request_id` says.
    pub id: RequestId,
    /// The version that was chosen first but could not answer, and why.
    pub passed_over: Option<(Version, String)>,
    /// How a guard counts the request.
    pub seen: Counted,
}

struct VersionChoice {
    version: Option<Version>,
    source: Source,
    assignment: Option<Assignment>,
    seen: Counted,
}

impl Deployment {
    pub fn new(
        registry: Registry,
        bundles: HashMap<Version, Arc<Bundle>>,
        versions: Vec<Version>,
    ) -> Self {
        let sizes = bundles.values().map(|it| it.content().0.values().map(String::len).sum());
        Self { largest_bundle: sizes.max().unwrap_or(0), registry, bundles, versions }
    }

    /// The versions that must be compiled: those that serve or shadow, and those that a pin may still hold.
    pub fn needs(registry: &Registry, now: Timestamp) -> impl Iterator<Item = &Version> {
        let held = move |release: &Release| {
            release.state == State::Deprecated && release.updated_at + PIN_LIFETIME > now
        };
        registry
            .releases
            .iter()
            .filter(move |release| {
                release.state.serves() || release.state == State::Shadow || held(release)
            })
            .map(|r| &r.version)
    }

    pub fn select<'a>(
        &'a self,
        request: &'a RenderRequest,
        context: &Context<'_>,
    ) -> Result<Selected<'a>, RuntimeError> {
        let key = &self.registry.key;
        if self.registry.archived {
            return Err(RuntimeError::Archived(key.clone()));
        }
        let bound_to =
            [key.as_str(), context.scope.as_str(), request.event.id.as_deref().unwrap_or_default()];
        let held = match &request.pin {
            Some(token) => self.held(
                context.signer.open_pin(token, &bound_to).ok_or(RuntimeError::ForeignPin)?,
                context,
            ),
            None => None,
        };
        let choice = held.unwrap_or_else(|| self.choose(request, context));

        let attempt = choice.version.as_ref().and_then(|version| self.runnable(version, context));
        let attempt =
            attempt.map(|bundle| (bundle, prepare(bundle, &request.input, context.limits)));
        let (bundle, prepared, source, passed_over) = match attempt {
            Some((bundle, Ok(prepared))) => (bundle, prepared, choice.source, None),
            Some((_, Err(error))) if choice.source != Source::Canary => return Err(error.into()),
            failed => {
                let why = failed
                    .and_then(|(_, result)| result.err())
                    .map_or("CANNOT_RUN", |error| error.code());
                let bundle = self.default_bundle(context)?;
                let prepared = prepare(bundle, &request.input, context.limits)?;
                let passed_over = choice.version.map(|version| (version, why.to_owned()));
                (bundle, prepared, Source::BuildDefault, passed_over)
            }
        };

        let (version, pinned) = (bundle.version().clone(), choice.seen == Counted::FollowUp);
        // Handing the same pin back keeps a busy event from extending its hold for ever.
        let pin =
            request.pin.clone().filter(|_| pinned && passed_over.is_none()).unwrap_or_else(|| {
                let pin = EventPin {
                    stops: self.registry.stops(context.scope, &version),
                    version: version.clone(),
                    source,
                    assignment: choice.assignment.clone(),
                    expires_micros: (context.now + PIN_LIFETIME).micros(),
                };
                context.signer.sign_pin(&pin, &bound_to)
            });
        // They bind a report to its request, and nobody reports a call that we make.
        let (input, event) = match context.observed {
            true => Default::default(),
            false => context.signer.digests(request),
        };
        let id = RequestId {
            nonce: context.nonce.to_owned(),
            issued_micros: context.now.micros(),
            prompt_key: key.clone(),
            scope: context.scope.clone(),
            version,
            bundle: bundle.hash().short(),
            source,
            assignment: choice.assignment,
            requester: context.signer.conceal(request.event.requester().unwrap_or(context.nonce)),
            input,
            event,
            observed: context.observed,
        };
        let (request_id, seen) = (context.signer.sign_request(&id), choice.seen);
        Ok(Selected { bundle, source, prepared, pin, request_id, id, passed_over, seen })
    }

    fn held(&self, pin: EventPin, context: &Context<'_>) -> Option<VersionChoice> {
        let holds = context.now.micros() < pin.expires_micros
            && pin.stops == self.registry.stops(context.scope, &pin.version)
            && self.runnable(&pin.version, context).is_some();
        holds.then_some(VersionChoice {
            version: Some(pin.version),
            source: pin.source,
            assignment: pin.assignment,
            seen: Counted::FollowUp,
        })
    }

    fn choose(&self, request: &RenderRequest, context: &Context<'_>) -> VersionChoice {
        if let Selector::Configuration(version) = context.selector {
            let (version, source) = (version.cloned(), Source::Configuration);
            return VersionChoice { version, source, assignment: None, seen: Counted::Draw };
        }
        let serving = self.registry.serving(context.scope);
        let eligible = serving
            .canary
            .and_then(|release| release.canary.as_ref())
            .filter(|canary| !canary.paused && admits(canary, &request.event));
        let plan = eligible.and_then(|canary| canary.guard.as_ref());
        let assign = plan.map_or(Assign::PerRequester, |plan| plan.assign);
        let requester = eligible.and_then(|_| self.requester(request, assign, context.scope));
        // Any other request is drawn by itself, so that the share still holds.
        let drawn = requester.as_deref().unwrap_or(context.nonce);
        let assignment = eligible.map(|canary| Assignment {
            rollout: plan.map_or_else(|| Digest::of(&canary.salt).short(), |plan| plan.rollout_id),
            share: canary.percent,
            canary: canary.percent.includes(&canary.salt, drawn),
            unit: plan.map(|_| context.signer.conceal(drawn)),
        });
        let (release, source) = match &assignment {
            Some(Assignment { canary: true, .. }) => (serving.canary, Source::Canary),
            _ => (serving.active, Source::Registry),
        };
        let counts =
            !context.is_open || serving.canary.is_some_and(|it| it.scope == *context.scope);
        VersionChoice {
            version: release.map(|release| release.version.clone()),
            source,
            assignment: assignment.filter(|_| counts),
            seen: if requester.is_some() { Counted::Visit } else { Counted::Draw },
        }
    }

    /// Whom a canary sticks to. A conversation that names nobody is known by its opening.
    fn requester<'r>(
        &self,
        RenderRequest { event, input, .. }: &'r RenderRequest,
        assign: Assign,
        scope: &Scope,
    ) -> Option<Cow<'r, str>> {
        // The first turn of a tool loop has no turn before it, and must be drawn like the second.
        let may_go_on = || {
            let serving = self.registry.serving(scope);
            let arms = serving.active.into_iter().chain(serving.canary);
            let own =
                arms.filter_map(|it| self.bundles.get(&it.version)).map(|it| it.chat_parameters());
            input.has_turns() || own.chain([&input.parameters]).any(|it| it.contains_key("tools"))
        };
        let opening = || {
            let user = event.user_id.as_deref().unwrap_or_default();
            may_go_on().then(|| Cow::Owned(format!("{user}{}", input.opening())))
        };
        match assign {
            Assign::PerRequester => event.requester().map(Cow::Borrowed).or_else(opening),
            Assign::PerSession => event.session_id.as_deref().map(Cow::Borrowed).or_else(opening),
            Assign::PerRequest => None,
        }
    }

    /// The scope's ACTIVE release or, if that cannot run, the global one.
    fn default_bundle(&self, context: &Context<'_>) -> Result<&Arc<Bundle>, RuntimeError> {
        let key = &self.registry.key;
        let active = self.registry.serving(context.scope).active;
        let active = active
            .ok_or_else(|| RuntimeError::NothingActive(key.clone(), context.scope.clone()))?;
        let global = self.registry.holder(&Scope::global(), State::Active);
        let global =
            global.filter(|release| !self.registry.has_taken_out(context.scope, &release.version));
        let runnable = std::iter::once(active)
            .chain(global)
            .find_map(|release| self.runnable(&release.version, context));
        runnable.ok_or_else(|| RuntimeError::CannotRun(key.clone(), active.version.clone()))
    }

    fn runnable(&self, version: &Version, context: &Context<'_>) -> Option<&Arc<Bundle>> {
        self.bundles.get(version).filter(|bundle| (context.can_run)(bundle))
    }
}

fn admits(canary: &Canary, event: &Event) -> bool {
    let in_family = |family: &str| {
        event.resource_uri.as_ref().is_some_and(|uri| uri.starts_with(family))
            || event.resource_id.as_deref() == Some(family)
    };
    canary.tenants.admits(|tenant| event.tenant_id.as_deref() == Some(tenant))
        && canary.resource_families.admits(in_family)
}

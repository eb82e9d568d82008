//! What the request path tells telemetry. No field can hold text of a prompt or of an answer.

use std::borrow::Cow;
use std::sync::Arc;
use std::time::Duration;

use domain::usage::{Cost, Purpose};
use domain::{Digest, PromptKey, Scope, Timestamp, Version};
use engine::prepare::Prepared;
use engine::prompt::{AssembledEvent, Loss};
use engine::protocol::{Protocol, Usage};
use engine::select::Source;
use engine::text::excerpt;

const MAX_ROLE_TYPE_CHARS: usize = 64;
const MAX_REPEATED_FRAGMENTS: usize = 32;
const TRACEPARENT_BYTES: usize = 55;

/// What a hook handler receives.
#[derive(Debug, Clone)]
pub enum HookEvent {
    PromptAssembled(Assembly),
    ModelCalled {
        call: ModelCall,
        /// None when the usage or the price is unknown. That is not zero.
        cost: Option<Cost>,
    },
}

impl HookEvent {
    pub fn name(&self) -> &'static str {
        match self {
            Self::PromptAssembled(_) => "prompt_assembled",
            Self::ModelCalled { .. } => "model_called",
        }
    }

    pub fn origin(&self) -> &Origin {
        match self {
            Self::PromptAssembled(assembly) => &assembly.origin,
            Self::ModelCalled { call, .. } => &call.origin,
        }
    }

    /// When the assembly or the call ended.
    pub fn at(&self) -> Timestamp {
        match self {
            Self::PromptAssembled(assembly) => assembly.at,
            Self::ModelCalled { call, .. } => call.started_at + call.duration,
        }
    }
}

/// The request that an event belongs to.
#[derive(Debug, Clone)]
pub struct Origin {
    pub purpose: Purpose,
    /// A request id's random part, or an evaluation's id.
    pub run_id: String,
    pub prompt_key: PromptKey,
    pub version: Version,
    pub bundle_hash: Digest,
    /// None for an evaluation, which selects nothing.
    pub source: Option<Source>,
    /// Set for an application's request alone.
    pub scope: Option<Scope>,
    /// The caller's W3C `traceparent` header. Handlers only see one that has the right form.
    pub traceparent: Option<String>,
}

impl Origin {
    pub(crate) fn of(bundle: &engine::bundle::Bundle, purpose: Purpose, run_id: &str) -> Self {
        Self {
            purpose,
            run_id: run_id.to_owned(),
            prompt_key: bundle.key().clone(),
            version: bundle.version().clone(),
            bundle_hash: bundle.hash(),
            source: None,
            scope: None,
            traceparent: None,
        }
    }
}

impl Origin {
    /// Without any text that a caller passed off as a `traceparent`.
    pub(super) fn checked(self: Arc<Self>) -> Arc<Self> {
        let is_sound = |header: &str| {
            header.len() == TRACEPARENT_BYTES
                && header.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-')
        };
        if self.traceparent.as_deref().is_none_or(is_sound) {
            return self;
        }
        Arc::new(Self { traceparent: None, ..Arc::unwrap_or_clone(self) })
    }
}

/// `PROMPT_ASSEMBLED`: GEODE's payload, and beside it what that leaves out.
#[derive(Debug, Clone)]
pub struct Assembly {
    pub origin: Arc<Origin>,
    pub at: Timestamp,
    pub payload: AssembledEvent,
    pub losses: Vec<Loss>,
    /// By the bundle's own way of counting.
    pub input_tokens: usize,
    pub budget_warning: bool,
    pub over_budget: bool,
}

impl Assembly {
    pub(super) fn new(origin: Arc<Origin>, at: Timestamp, prepared: &Prepared<'_>) -> Self {
        let mut payload = prepared.assembled().event().clone();
        // A caller decides the size of these two: each of its system messages adds a label.
        payload.role_type = excerpt(&payload.role_type, MAX_ROLE_TYPE_CHARS);
        if payload.fragments_used.len() > MAX_REPEATED_FRAGMENTS {
            payload.fragments_used.dedup();
            payload.fragments_used.shrink_to_fit();
        }
        Self {
            origin,
            at,
            payload,
            losses: prepared.losses(),
            input_tokens: prepared.input_tokens,
            budget_warning: prepared.assembled().budget_warning(),
            over_budget: prepared.over_budget,
        }
    }
}

/// The error of a call whose caller hung up.
pub(crate) const CANCELLED: &str = "CANCELLED";

/// One call to a provider, however it ended.
#[derive(Debug, Clone)]
pub struct ModelCall {
    pub origin: Arc<Origin>,
    /// Its name in the settings.
    pub provider: String,
    pub kind: Protocol,
    /// The provider's own id for the model.
    pub model: String,
    pub temperature: Option<f64>,
    pub top_p: Option<f64>,
    pub max_tokens: Option<u64>,
    pub streamed: bool,
    pub started_at: Timestamp,
    pub duration: Duration,
    pub first_chunk: Option<Duration>,
    /// None when the provider did not say, as after a broken stream. That is not zero.
    pub usage: Option<Usage>,
    /// `stop`, `length`, `tool_calls`, `content_filter` or `other`.
    pub finish_reason: Option<Cow<'static, str>>,
    /// The code of what went wrong.
    pub error: Option<&'static str>,
}

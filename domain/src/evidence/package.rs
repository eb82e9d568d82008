use engine::bundle::Bundle;
use engine::prepare::Event;
use engine::prompt::Ruling;
use engine::protocol::{Completion, Protocol, Usage};
use engine::registry::Descriptor;
use engine::select::{RequestId, Source};
use engine::text::excerpt;
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;
use strum::{Display, EnumString};

use super::FORMAT;
use super::decision::decision;
use super::mask::Masks;
use super::masked::{Masked, search_key};
use crate::{Digest, PromptKey, Scope, Timestamp, Version};

/// A longer decision is told from others by a hash after this much of it.
const DECISION_CHARS: usize = 120;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[derive(Display, EnumString, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "UPPERCASE")]
#[strum(serialize_all = "UPPERCASE", ascii_case_insensitive)]
pub enum Stage {
    /// The answer that the application got.
    Decision,
    Shadow,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Display, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Provenance {
    /// promptgate made the call itself.
    Observed,
    /// The application says that it made this call.
    Reported,
}

/// One request to a model and its answer. The log commits to its JSON, and so to every field.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Package {
    pub format: u32,
    pub package_id: String,
    #[serde(flatten)]
    pub subject: SealedRequest,
    pub stage: Stage,
    pub provenance: Provenance,
    /// Set for a shadow that was asked later, from the sealed request.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub replayed: Option<Replayed>,
    pub descriptor: Descriptor,
    /// The protocol of `request` and `answer`. None when they were reported.
    pub protocol: Option<Protocol>,
    /// The one that answered, or that was asked last.
    pub model: Option<String>,
    pub outcome: CallOutcome,
    pub hashes: Option<Hashes>,
    /// Set if `evidence.mask` has replaced any of the content.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub masked: Option<Masked>,
    /// None for a key that keeps hashes only.
    pub content: Option<Content>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Replayed {
    pub replay_id: String,
    pub at: Timestamp,
}

/// The request that a package belongs to. A decision and its shadow have the same.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "PackageSubject")]
pub struct SealedRequest {
    /// The random part of the request id.
    pub request_key: String,
    pub request_id: String,
    /// When the request came.
    pub captured_at: Timestamp,
    /// The one that was asked for. The descriptor's may be the global one, which it follows.
    pub registry_scope: Scope,
    /// How the deciding bundle was chosen.
    pub source: Source,
    pub event: Event,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CallOutcome {
    /// The provider's HTTP status.
    pub status: Option<u16>,
    /// The code of what went wrong.
    pub error: Option<String>,
    /// The answer broke off, or its caller hung up.
    pub partial: bool,
    /// The part of a whole answer by which two versions are compared.
    pub decision: Option<String>,
    /// Masking changed the decision, so there is none.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub decision_masked: bool,
    pub usage: Option<Usage>,
    pub latency_ms: Option<u64>,
    pub first_chunk_ms: Option<u64>,
    /// Only where one of the bundle's rules set a minimum action.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub minimum_action: Option<Ruling>,
    /// The model was one of the bundle's fallbacks.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub by_fallback: bool,
    /// The calls that failed before this one, in order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub attempts: Vec<FailedAttempt>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct FailedAttempt {
    pub model: String,
    pub status: Option<u16>,
    pub error: String,
    pub latency_ms: u64,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "PackageContent")]
pub struct Content {
    /// The variables, history and assembly input that the prompt was made from.
    #[serde(deserialize_with = "from_depth_zero")]
    pub input: Value,
    /// The exact body that the provider got. For a report, the messages as they were given.
    pub request: String,
    /// The provider's body, or its stream's events. For a report, the answer.
    pub answer: String,
    /// What the application got, as a [`Completion`]'s text. After a retry, that is the retry's text or the fallback.
    pub answer_text: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub retry: Option<Retry>,
}

/// The second call that an enforced minimum action caused.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Retry {
    pub request: String,
    /// Empty if the call failed.
    pub answer: String,
}

impl Content {
    pub fn hashes(&self) -> Hashes {
        // A `Value` always serialises, and faster this way than through `Display`.
        let input = Digest::of(serde_json::to_vec(&self.input).unwrap_or_default());
        let [request, answer] = [&self.request, &self.answer].map(Digest::of);
        let retry = self.retry.as_ref().map(|it| [&it.request, &it.answer].map(Digest::of));
        Hashes { input, request, answer, retry }
    }
}

/// The input lies deeper in a package than in its request, so it could pass the parser's limit.
fn from_depth_zero<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Value, D::Error> {
    let text = Box::<RawValue>::deserialize(deserializer)?;
    serde_json::from_str(text.get()).map_err(serde::de::Error::custom)
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Hashes {
    pub input: Digest,
    pub request: Digest,
    pub answer: Digest,
    /// Of the retry's request, and of its answer.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub retry: Option<[Digest; 2]>,
}

impl SealedRequest {
    /// `request_id` is the signed form of `id`.
    pub fn of(id: &RequestId, request_id: String, event: Event) -> Self {
        Self {
            request_key: id.nonce.clone(),
            request_id,
            captured_at: id.issued_at(),
            registry_scope: id.scope.clone(),
            source: id.source,
            event,
        }
    }
}

impl Package {
    /// The start of a package, with no content yet.
    pub fn begin(subject: SealedRequest, stage: Stage, descriptor: Descriptor) -> Self {
        Self {
            format: FORMAT,
            package_id: Self::id_for(&subject.request_key, stage),
            subject,
            stage,
            provenance: Provenance::Observed,
            replayed: None,
            descriptor,
            protocol: None,
            model: None,
            outcome: CallOutcome::default(),
            hashes: None,
            masked: None,
            content: Some(Content::default()),
        }
    }

    /// The same for the same request, which is why reporting twice stores once. It starts as the
    /// key does, with the time, so that new ids are neighbours in an index.
    pub fn id_for(request_key: &str, stage: Stage) -> String {
        format!("PKG-{request_key:.12}{:.20}", Digest::of(format!("{stage}:{request_key}")))
    }

    /// The id that follows from the other fields. A request may be replayed on many versions.
    pub fn own_id(&self) -> String {
        let (key, version) = (&self.subject.request_key, &self.descriptor.prompt_version);
        match self.replayed {
            Some(_) => Self::id_for(&format!("{key}:{version}"), self.stage),
            None => Self::id_for(key, self.stage),
        }
    }

    pub fn content_mut(&mut self) -> &mut Content {
        self.content.get_or_insert_default()
    }

    /// Notes how an answer that nothing held back stood to its minimum action, if it had one.
    pub fn observe_minimum_action(&mut self, bundle: &Bundle) {
        let open = self.outcome.minimum_action.is_none() && self.outcome.error.is_none();
        let Some(content) = self.content.as_ref().filter(|_| open) else { return };
        let floor = content.input["variables"].as_object().and_then(|given| bundle.floor(given));
        self.outcome.minimum_action =
            floor.map(|floor| floor.observe(Completion::split(&content.answer_text).0));
    }

    pub fn mask(&mut self, masks: &Masks, decision_field: Option<&str>, salt: String) {
        masks.event(&mut self.subject.event);
        let Some(content) = &mut self.content else { return };
        let decided = decision(&content.answer_text, decision_field);
        self.masked = masks.parts(salt, content);
        // Two answers that differ in an address alone must not count as agreeing.
        self.outcome.decision_masked = decided != decision(&content.answer_text, decision_field);
    }

    /// Fills in what follows from the content, and drops the content if only hashes are kept.
    pub fn finish(&mut self, decision_field: Option<&str>, hashes_only: bool) {
        let Some(content) = &self.content else { return };
        self.hashes = Some(content.hashes());
        let answered = self.outcome.error.is_none() && !self.outcome.decision_masked;
        let decided = answered.then(|| decision(&content.answer_text, decision_field)).flatten();
        self.outcome.decision = decided.map(|decided| match excerpt(&decided, DECISION_CHARS) {
            _ if hashes_only => format!("sha256:{}", Digest::of(&decided).short()),
            whole if whole == decided => whole,
            start => format!("{start} {}", Digest::of(&decided).short()),
        });
        self.content.take_if(|_| hashes_only);
    }

    pub fn columns(&self) -> Columns {
        let (event, usage) = (&self.subject.event, self.outcome.usage);
        let number = |value: u64| i64::from(u32::try_from(value).unwrap_or(u32::MAX));
        Columns {
            package_id: self.package_id.clone(),
            request_key: self.subject.request_key.clone(),
            prompt_key: self.descriptor.prompt_key.clone(),
            scope: self.subject.registry_scope.clone(),
            version: self.descriptor.prompt_version.clone(),
            stage: self.stage,
            captured_at: self.subject.captured_at,
            correlation_key: event.correlation().map(search_key),
            user_key: event.user_id.as_deref().map(search_key),
            tenant_key: event.tenant_id.as_deref().map(search_key),
            decision: self
                .outcome
                .decision
                .as_ref()
                .map(|decision| decision.replace('\0', "\u{fffd}")),
            latency_ms: self.outcome.latency_ms.map(number),
            input_tokens: usage.map(|usage| number(usage.input_tokens)),
            output_tokens: usage.map(|usage| number(usage.output_tokens)),
        }
    }
}

/// What a package is searched by. An export repeats it, so that editing it to hide one shows.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Columns {
    pub package_id: String,
    pub request_key: String,
    pub prompt_key: PromptKey,
    pub scope: Scope,
    pub version: Version,
    pub stage: Stage,
    pub captured_at: Timestamp,
    pub correlation_key: Option<Digest>,
    pub user_key: Option<Digest>,
    pub tenant_key: Option<Digest>,
    pub decision: Option<String>,
    pub latency_ms: Option<i64>,
    pub input_tokens: Option<i64>,
    pub output_tokens: Option<i64>,
}

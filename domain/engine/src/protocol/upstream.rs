//! What a provider is asked, in its own protocol.

use schemars::JsonSchema;
use serde::ser::SerializeMap as _;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::Value;
use strum::IntoStaticStr;

use super::Protocol;
use super::json::{given, is_given, items, take, with_rest};
use super::neutral::{Unsupported, refuse_any, unsupported};
use crate::Object;
use crate::bundle::Bundle;
use crate::input::built_bytes;
use crate::prepare::{PrepareError, Prepared};
use crate::prompt::{Message, Verbatim};
use crate::text::excerpt;

/// Names for one limit. A caller's must not stand beside the bundle's.
const OUTPUT_LIMITS: [&str; 3] = ["max_tokens", "max_completion_tokens", "max_output_tokens"];

/// They change no answer, and must not keep a request from a provider that caches in its own way.
const CACHE_HINTS: [&str; 3] =
    ["prompt_cache_key", "prompt_cache_options", "prompt_cache_retention"];

/// The name under which a chat provider takes the limit on an answer's tokens.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum LimitField {
    MaxTokens,
    MaxCompletionTokens,
}

#[derive(Debug, Clone)]
pub struct Upstream {
    protocol: Protocol,
    pub model: String,
    /// Null if there is none, or if the protocol has it among the messages.
    pub system: Value,
    pub messages: Vec<Message>,
    pub options: Object,
    /// The caller's options that the bundle replaced with other values.
    pub overridden: Vec<String>,
}

impl Serialize for Upstream {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.write(&self.messages, serializer)
    }
}

impl Upstream {
    /// `options` and the caller's messages are in the protocol `from`.
    pub fn new(
        bundle: &Bundle,
        prepared: &Prepared<'_>,
        options: Object,
        from: Protocol,
        to: Protocol,
    ) -> Result<Self, PrepareError> {
        let offers = |name: &&str| options.get(*name).is_some_and(is_given);
        if !bundle.callers.tools && ["tools", "functions", "mcp_servers"].iter().any(offers) {
            return Err(PrepareError::Forbidden("tools"));
        }
        Self::build(bundle, prepared, options, from, to).map_err(|Unsupported(what)| {
            PrepareError::Untranslatable { what: excerpt(&what, 100), protocol: to.spec().title }
        })
    }

    fn build(
        bundle: &Bundle,
        prepared: &Prepared<'_>,
        mut options: Object,
        from: Protocol,
        to: Protocol,
    ) -> Result<Self, Unsupported> {
        let messages = translate_turns(prepared.turns().collect(), from, to)?;
        let own_model = is_given(&take(&mut options, "model")).then(|| "model".to_owned());
        let mut request = Self {
            protocol: to,
            model: bundle.model().model.as_ref().map(|model| model.id.clone()).unwrap_or_default(),
            system: Value::Null,
            messages,
            options: translate(options, from, to)?,
            overridden: own_model.into_iter().collect(),
        };
        request.impose(translate(bundle.openai_parameters(), Protocol::OpenAi, to)?);
        // Unknown to the caller's protocol, one of these would take the prompt's place.
        let spec = to.spec();
        refuse_any(&request.options, "a caller's ", &[spec.turns_field])?;
        refuse_any(&request.options, "a caller's ", spec.reserved)?;
        to.codec().finish(&mut request, prepared);
        Ok(request)
    }

    /// These options take the place of the caller's.
    pub(super) fn impose(&mut self, mut fixed: Object) {
        let differs = |winner: &Value, value: &Value| {
            let same_number = winner.as_f64().is_some_and(|number| value.as_f64() == Some(number));
            winner != value && !same_number && !value.is_null()
        };
        for name in self.protocol.spec().groups {
            let Some(ours) = fixed.get_mut(*name) else { continue };
            let mut theirs = given(take(&mut self.options, name));
            if theirs.iter().any(|(inner, it)| ours.get(inner).is_some_and(|own| differs(own, it)))
            {
                self.overridden.push((*name).to_owned());
            }
            theirs.retain(|inner, _| ours.get(inner).is_none());
            *ours = with_rest(ours.take(), theirs).into();
        }
        self.options.retain(|name, value| {
            let is_limit = OUTPUT_LIMITS.contains(&name.as_str());
            let synonyms: &[&str] = if is_limit { &OUTPUT_LIMITS } else { &[name] };
            let winner = synonyms.iter().find_map(|name| fixed.get(*name));
            if winner.is_some_and(|winner| differs(winner, value)) {
                self.overridden.push(name.clone());
            }
            winner.is_none()
        });
        self.options.extend(fixed);
    }

    /// Of two limits, the one under the provider's own name stands.
    pub fn name_limit(&mut self, field: LimitField) {
        let wanted: &str = field.into();
        let other = OUTPUT_LIMITS.into_iter().find(|name| *name != wanted).unwrap_or_default();
        let limit = take(&mut self.options, other);
        if !limit.is_null() && self.options.get(wanted).is_none_or(Value::is_null) {
            self.options.insert(wanted.to_owned(), limit);
        }
    }

    /// About the memory that it takes.
    pub fn built_bytes(&self) -> usize {
        let fields = self.options.values().chain([&self.system]).map(built_bytes);
        self.messages.iter().map(Message::built_bytes).chain(fields).sum()
    }

    pub fn to_json(&self) -> String {
        // A buffer that grows copies a long conversation again, and may end up half empty.
        let mut json = Vec::with_capacity(self.built_bytes());
        let messages: Vec<_> = self.messages.iter().map(Message::as_sent).collect();
        // Neither step can fail: all of it is JSON already, and it goes to memory.
        drop(
            self.write(&messages, &mut serde_json::Serializer::with_formatter(&mut json, Verbatim)),
        );
        json.shrink_to_fit();
        String::from_utf8(json).unwrap_or_default()
    }

    fn write<S: Serializer>(
        &self,
        turns: &impl Serialize,
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        let (spec, mut body) = (self.protocol.spec(), serializer.serialize_map(None)?);
        body.serialize_entry("model", &self.model)?;
        if is_given(&self.system) {
            body.serialize_entry(spec.system_field, &self.system)?;
        }
        body.serialize_entry(spec.turns_field, turns)?;
        self.options.iter().try_for_each(|(name, value)| body.serialize_entry(name, value))?;
        body.end()
    }

    pub fn max_tokens(&self) -> Option<u64> {
        OUTPUT_LIMITS.iter().find_map(|name| self.options.get(*name)?.as_u64())
    }

    pub fn streams(&self) -> bool {
        self.options.get("stream").is_some_and(|stream| stream == true)
    }
}

fn translate_turns(
    turns: Vec<Message>,
    from: Protocol,
    to: Protocol,
) -> Result<Vec<Message>, Unsupported> {
    if from == to {
        return Ok(turns);
    }
    let (mut all, mut unlike) = (Vec::with_capacity(turns.len()), Vec::new());
    let write = |unlike: &mut Vec<Value>| {
        let written = to.codec().write_turns(from.codec().read_turns(std::mem::take(unlike))?)?;
        Ok(written.into_iter().map(Message::unchecked))
    };
    for (index, turn) in turns.iter().enumerate() {
        let neighbours = [index.wrapping_sub(1), index + 1].map(|index| turns.get(index));
        if is_alike_everywhere(turn, neighbours) {
            all.extend(write(&mut unlike)?.chain([turn.clone()]));
        } else {
            unlike.push(turn.to_value().into_owned());
        }
    }
    all.extend(write(&mut unlike)?);
    Ok(all)
}

/// Every protocol writes a plain message the same way, but Responses joins what an assistant says in a row.
fn is_alike_everywhere(turn: &Message, neighbours: [Option<&Message>; 2]) -> bool {
    let is_said = |it: &Message| it.role() == "assistant";
    turn.is_plain() && !(is_said(turn) && neighbours.into_iter().flatten().any(is_said))
}

fn translate(options: Object, from: Protocol, to: Protocol) -> Result<Object, Unsupported> {
    if from == to || options.is_empty() {
        return Ok(options);
    }
    let mut options = from.codec().read_options(given(options.into()))?;
    let owns = |protocol: Protocol, name: &str| protocol.spec().own_options.contains(&name);
    options.rest.retain(|name, _| owns(to, name) || !CACHE_HINTS.contains(&name.as_str()));
    let is_unfit = |name: &&String| match (owns(from, name), owns(to, name)) {
        (true, true) => from.spec().vendor != to.spec().vendor,
        // Compatible chat servers take many options of other protocols, such as `top_k`.
        (ours, false) => {
            ours || (to != Protocol::OpenAi && Protocol::all().any(|it| owns(it, name)))
        }
        (false, true) => false,
    };
    match options.rest.keys().find(is_unfit) {
        Some(name) => unsupported(name),
        None => to.codec().write_options(options),
    }
}

impl Protocol {
    /// A signature holds only for the account, the model and the prompt that it was made under. If
    /// `refusal` says that one does not, this is the same body without any.
    pub fn without_refused_reasoning(self, body: &str, refusal: &str) -> Option<String> {
        let said = Self::error_message(refusal).to_lowercase();
        ["thinking", "signature", "encrypted", "reasoning"]
            .iter()
            .find(|it| said.contains(**it))?;
        let mut body: Object = serde_json::from_str(body).ok()?;
        let turns = body.get_mut(self.spec().turns_field)?;
        let mut kept = items(turns.clone()).into_iter().map(Message::unchecked).collect();
        self.codec().forget_reasoning(&mut kept);
        let before = std::mem::replace(turns, serde_json::json!(kept));
        (before != *turns).then(|| Value::Object(body).to_string())
    }
}

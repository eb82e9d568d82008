//! Masking a package, and what is kept so that the original can still be proved.

use std::borrow::Cow;
use std::collections::BTreeMap;

use engine::prepare::Event;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::leaf::commitment;
use super::mask::Masks;
use super::package::Content;
use crate::Digest;

/// In the place of a provider's body in which a match is split among pieces.
const WITHHELD: &str = "[masked]";
/// Around the hash that stands for a masked id.
const MASKED_ID: [&str; 2] = ["[sha256:", "]"];

/// For each part that masking changed, the hash of the salt, a line feed, and the original.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Masked {
    pub salt: String,
    pub input: Option<Digest>,
    pub request: Option<Digest>,
    pub answer: Option<Digest>,
    pub answer_text: Option<Digest>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub retry_request: Option<Digest>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub retry_answer: Option<Digest>,
}

/// How an id of any length and content is indexed. Masking it does not change that.
pub fn search_key(id: &str) -> Digest {
    let hash = id.strip_prefix(MASKED_ID[0]).and_then(|rest| rest.strip_suffix(MASKED_ID[1]));
    hash.and_then(|hash| hash.parse().ok()).unwrap_or_else(|| Digest::of(id))
}

impl Masked {
    /// Whether what the model was sent can no longer be read as it was.
    pub fn hides_request(&self) -> bool {
        self.input.or(self.request).is_some()
    }
}

impl Masks {
    fn finds(&self, text: &str) -> bool {
        matches!(self.text(text), Cow::Owned(_))
    }

    pub(super) fn event(&self, event: &mut Event) {
        let Event { id, user_id, session_id, tenant_id, correlation_id, resource_uri, resource_id } =
            event;
        for id in [id, user_id, session_id, tenant_id, correlation_id].into_iter().flatten() {
            if !id.starts_with(MASKED_ID[0]) && self.finds(id) {
                *id = format!("{}{}{}", MASKED_ID[0], search_key(id), MASKED_ID[1]);
            }
        }
        [resource_uri, resource_id].into_iter().flatten().for_each(|it| _ = self.in_place(it));
    }

    /// None if nothing matched in these.
    pub(super) fn parts(&self, salt: String, content: &mut Content) -> Option<Masked> {
        let Content { input, request, answer, answer_text, retry } = content;
        let original = input.to_string();
        let input = self.value(input).then(|| commitment(&salt, &original));
        let replace = |text: &mut String, masked: Option<String>| {
            masked.map(|masked| commitment(&salt, &std::mem::replace(text, masked)))
        };
        let masked = |text: &str| match self.text(text) {
            Cow::Owned(masked) => Some(masked),
            Cow::Borrowed(_) => None,
        };
        let (new_request, new_answer, new_text) =
            (masked(request), self.answer(answer), masked(answer_text));
        let (request, answer, answer_text) = (
            replace(request, new_request),
            replace(answer, new_answer),
            replace(answer_text, new_text),
        );
        let (retry_request, retry_answer) = retry.as_mut().map_or((None, None), |it| {
            let (request, answer) = (masked(&it.request), self.answer(&it.answer));
            (replace(&mut it.request, request), replace(&mut it.answer, answer))
        });
        let any = input.or(request).or(answer).or(answer_text).or(retry_request).or(retry_answer);
        any.map(|_| Masked {
            salt,
            input,
            request,
            answer,
            answer_text,
            retry_request,
            retry_answer,
        })
    }

    /// A stream, like a list of tokens, splits a match among its pieces. So the pieces of each
    /// field are read joined, and a body that tells in that way is not kept.
    pub(super) fn answer(&self, body: &str) -> Option<String> {
        let whole = serde_json::from_str::<Value>(body).is_ok();
        let events = body.lines().filter_map(|line| line.strip_prefix("data:")).filter(|_| !whole);
        let events: Vec<&str> = events.collect();
        let masked = self.text(body);
        let pieces = if events.is_empty() { vec![&*masked] } else { events.clone() };
        let mut joined = BTreeMap::new();
        for piece in pieces.into_iter().filter_map(|it| serde_json::from_str(it).ok()) {
            join("", &piece, &mut joined);
        }
        if joined.values().any(|text| self.finds(text)) {
            return Some(WITHHELD.to_owned());
        }
        match masked {
            Cow::Owned(masked) => Some(masked),
            Cow::Borrowed(_) => None,
        }
    }
}

fn join(name: &str, value: &Value, joined: &mut BTreeMap<String, String>) {
    match value {
        // Each event repeats its ids, and joined they could pass for anything.
        Value::String(text) if name != "id" && !name.ends_with("_id") => {
            joined.entry(name.to_owned()).or_default().push_str(text);
        }
        Value::Array(items) => items.iter().for_each(|item| join(name, item, joined)),
        // Its alternatives would come between the tokens.
        Value::Object(fields) => fields
            .iter()
            .filter(|(name, _)| *name != "top_logprobs")
            .for_each(|(name, field)| join(name, field, joined)),
        _ => {}
    }
}

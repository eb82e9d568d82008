//! Tokens that any node can trust with no look-up: event pins and request ids.

use std::time::Duration;

use base64::Engine as _;
use base64::engine::general_purpose::URL_SAFE_NO_PAD as BASE64;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{Assignment, Source};
use crate::prepare::RenderRequest;
use crate::{Digest, PromptKey, Scope, ShortHash, Timestamp, Version};

pub const PIN_LIFETIME: Duration = Duration::from_secs(15 * 60);

/// Each kind starts its tokens with a name and a format version, and signs them too.
const PIN: &str = "pin1";
const REQUEST: &str = "req1";
const TAG_BYTES: usize = 16;

/// Keyed BLAKE3. A request takes six MACs, and HMAC is slow without SHA instructions.
#[derive(Clone)]
pub struct Signer([u8; blake3::KEY_LEN]);

/// Holds an event's later prompts on the bundle that its first one got.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct EventPin {
    #[serde(rename = "v")]
    pub version: Version,
    #[serde(rename = "s")]
    pub source: Source,
    #[serde(rename = "a")]
    pub assignment: Option<Assignment>,
    /// The version's count of stops when the pin was made. Clocks need not agree for this.
    #[serde(rename = "n")]
    pub stops: u32,
    #[serde(rename = "x")]
    pub expires_micros: i64,
}

/// What a `requestId` says about the request that it names.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct RequestId {
    #[serde(rename = "i")]
    pub nonce: String,
    #[serde(rename = "t")]
    pub issued_micros: i64,
    #[serde(rename = "k")]
    pub prompt_key: PromptKey,
    #[serde(rename = "c")]
    pub scope: Scope,
    #[serde(rename = "v")]
    pub version: Version,
    #[serde(rename = "h")]
    pub bundle: ShortHash,
    #[serde(rename = "s")]
    pub source: Source,
    #[serde(rename = "a")]
    pub assignment: Option<Assignment>,
    #[serde(rename = "r")]
    pub requester: ShortHash,
    #[serde(rename = "d")]
    pub input: ShortHash,
    #[serde(rename = "e")]
    pub event: ShortHash,
    /// The gateway made the call, so no application may report what was sent.
    #[serde(rename = "o", default, skip_serializing_if = "std::ops::Not::not")]
    pub observed: bool,
}

impl RequestId {
    pub fn issued_at(&self) -> Timestamp {
        Timestamp::from_micros(self.issued_micros)
    }
}

impl Signer {
    /// The MAC key is derived from the secret, which stays free for other uses.
    pub fn new(secret: &[u8; 32]) -> Self {
        Self(blake3::derive_key("promptgate tokens", secret))
    }

    pub fn sign_request(&self, id: &RequestId) -> String {
        self.sign(REQUEST, &[], id)
    }

    pub fn open_request(&self, token: &str) -> Option<RequestId> {
        self.open(REQUEST, &[], token)
    }

    /// Whether this is the request that got the id.
    pub fn issued_for(&self, id: &RequestId, request: &RenderRequest) -> bool {
        id.prompt_key == request.prompt_key && (id.input, id.event) == self.digests(request)
    }

    /// Of the input and of the event.
    pub(super) fn digests(&self, request: &RenderRequest) -> (ShortHash, ShortHash) {
        let [input, event] =
            [serde_json::to_string(&request.input), serde_json::to_string(&request.event)];
        (self.conceal(&input.unwrap_or_default()), self.conceal(&event.unwrap_or_default()))
    }

    pub(super) fn sign_pin(&self, pin: &EventPin, bound_to: &[&str]) -> String {
        self.sign(PIN, bound_to, pin)
    }

    pub(super) fn open_pin(&self, token: &str, bound_to: &[&str]) -> Option<EventPin> {
        self.open(PIN, bound_to, token)
    }

    /// A keyed digest, so that a request id cannot be tested against a list of user ids.
    pub fn conceal(&self, text: &str) -> ShortHash {
        Digest::from(*self.mac("conceal", &[], text).as_bytes()).short()
    }

    fn sign(&self, kind: &str, bound_to: &[&str], claims: &impl Serialize) -> String {
        let payload = BASE64.encode(serde_json::to_vec(claims).unwrap_or_default());
        let tag = self.mac(kind, bound_to, &payload);
        [kind, &payload, &BASE64.encode(&tag.as_bytes()[..TAG_BYTES])].join(".")
    }

    fn open<T: DeserializeOwned>(&self, kind: &str, bound_to: &[&str], token: &str) -> Option<T> {
        let (payload, tag) = token.strip_prefix(kind)?.strip_prefix('.')?.split_once('.')?;
        let tag = BASE64.decode(tag).ok().filter(|tag| tag.len() == TAG_BYTES)?;
        let expected = self.mac(kind, bound_to, payload);
        // Filled up to a whole hash, because those compare in constant time.
        let mut given = *expected.as_bytes();
        given[..TAG_BYTES].copy_from_slice(&tag);
        let claims = BASE64.decode(payload).ok().filter(|_| expected == given)?;
        serde_json::from_slice(&claims).ok()
    }

    fn mac(&self, kind: &str, bound_to: &[&str], payload: &str) -> blake3::Hash {
        let mut mac = blake3::Hasher::new_keyed(&self.0);
        for part in [kind].iter().chain(bound_to).chain(&[payload]) {
            // Lengths keep one part from running into the next.
            mac.update(&(part.len() as u64).to_be_bytes()).update(part.as_bytes());
        }
        mac.finalize()
    }
}

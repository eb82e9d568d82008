//! How a provider's signatures travel through a caller of another protocol: inside the few fields
//! that every client sends back unchanged. The caller can forge them, so they are only its input.

use base64::Engine as _;
use base64::engine::general_purpose::URL_SAFE_NO_PAD as BASE64;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::ToolCall;
use super::neutral::Signed;
use crate::Object;
use crate::input::from_embedded_json;

/// Names the format and its version. It and all that follows fit any protocol's alphabet of ids.
const MARK: &str = "_promptgate1_";

fn pack(value: &impl Serialize) -> String {
    format!("{MARK}{}", BASE64.encode(serde_json::to_vec(value).unwrap_or_default()))
}

fn unpack<T: DeserializeOwned>(packed: &str) -> Option<T> {
    from_embedded_json(str::from_utf8(&BASE64.decode(packed).ok()?).ok()?).ok()
}

/// For a reasoning block's signature.
pub(super) fn as_signature(signed: &[Signed]) -> String {
    pack(&signed)
}

/// None for a signature that is a provider's own.
pub(super) fn from_signature(signature: &str) -> Option<Vec<Signed>> {
    signature.strip_prefix(MARK).map(|packed| unpack(packed).unwrap_or_default())
}

pub(super) fn is_ours(signature: &str) -> bool {
    signature.starts_with(MARK)
}

/// The call's id, followed by its other fields if it has any.
pub(super) fn as_id(ToolCall { id, rest, .. }: &ToolCall) -> String {
    if rest.is_empty() { id.clone() } else { format!("{id}{}", pack(rest)) }
}

pub(super) fn from_id(id: &str) -> (String, Object) {
    let carried = id.split_once(MARK).and_then(|(id, packed)| Some((id, unpack(packed)?)));
    let (id, rest) = carried.unwrap_or((id, Object::new()));
    (id.to_owned(), rest)
}

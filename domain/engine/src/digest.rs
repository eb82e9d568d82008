use std::fmt;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize, Serializer};
use sha2::{Digest as _, Sha256};

use crate::InputError;

/// A SHA-256 hash, written as 64 lower-case hex digits.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize, JsonSchema)]
#[serde(try_from = "String", into = "String")]
#[schemars(extend("pattern" = "^[0-9a-f]{64}$"))]
pub struct Digest([u8; 32]);

impl Digest {
    pub fn of(bytes: impl AsRef<[u8]>) -> Self {
        Self(Sha256::digest(bytes).into())
    }

    /// The hash of the parts joined with nothing between them.
    pub fn of_joined(parts: &[&str]) -> Self {
        parts.iter().fold(Hasher::default(), Hasher::then).finish()
    }

    pub fn bytes(&self) -> &[u8; 32] {
        &self.0
    }

    pub fn short(&self) -> ShortHash {
        let [a, b, c, d, e, f, ..] = self.0;
        ShortHash([a, b, c, d, e, f])
    }

    /// The first eight bytes as a big-endian number.
    pub fn prefix(&self) -> u64 {
        let [a, b, c, d, e, f, g, h, ..] = self.0;
        u64::from_be_bytes([a, b, c, d, e, f, g, h])
    }
}

impl From<[u8; 32]> for Digest {
    fn from(bytes: [u8; 32]) -> Self {
        Self(bytes)
    }
}

/// A [`Digest`] in the making. A clone goes on from the same start.
#[derive(Clone, Default)]
pub struct Hasher(Sha256);

impl Hasher {
    pub fn of(start: impl AsRef<[u8]>) -> Self {
        Self::default().then(start)
    }

    pub fn then(mut self, bytes: impl AsRef<[u8]>) -> Self {
        self.0.update(bytes.as_ref());
        self
    }

    pub fn finish(self) -> Digest {
        Digest(self.0.finalize().into())
    }
}

impl fmt::Debug for Hasher {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.clone().finish().fmt(f)
    }
}

/// The first 12 hex digits of a [`Digest`]: enough to tell texts apart at a glance.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize, JsonSchema)]
#[serde(try_from = "String", into = "String")]
pub struct ShortHash([u8; 6]);

/// Lends the digits of up to 32 bytes. A request writes a dozen hashes, so none is allocated.
fn with_hex<T>(bytes: &[u8], read: impl FnOnce(&str) -> T) -> T {
    let digits = &mut [0; 64][..2 * bytes.len()];
    let text = hex::encode_to_slice(bytes, digits).ok().and_then(|()| str::from_utf8(digits).ok());
    read(text.unwrap_or_default())
}

macro_rules! hex_form {
    ($type:ident, $bytes:literal) => {
        impl FromStr for $type {
            type Err = InputError;

            fn from_str(text: &str) -> Result<Self, InputError> {
                let mut bytes = [0; $bytes];
                let upper_case = text.bytes().any(|byte| byte.is_ascii_uppercase());
                if upper_case || hex::decode_to_slice(text, &mut bytes).is_err() {
                    let digits = $bytes * 2;
                    return Err(InputError::new(format!(
                        "expected {digits} lower-case hex digits"
                    )));
                }
                Ok(Self(bytes))
            }
        }

        impl TryFrom<String> for $type {
            type Error = InputError;

            fn try_from(text: String) -> Result<Self, InputError> {
                text.parse()
            }
        }

        impl From<$type> for String {
            fn from(hash: $type) -> String {
                with_hex(&hash.0, str::to_owned)
            }
        }

        impl Serialize for $type {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                with_hex(&self.0, |digits| serializer.serialize_str(digits))
            }
        }

        impl fmt::Display for $type {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                with_hex(&self.0, |digits| f.pad(digits))
            }
        }

        impl fmt::Debug for $type {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                fmt::Display::fmt(self, f)
            }
        }
    };
}

hex_form!(Digest, 32);
hex_form!(ShortHash, 6);

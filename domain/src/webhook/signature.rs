//! The symmetric signature of Standard Webhooks.

use std::str::FromStr;

use aws_lc_rs::hmac::{self, HMAC_SHA256, Key};
use base64::Engine as _;
use base64::engine::general_purpose::{STANDARD, STANDARD_NO_PAD};

use crate::InputError;

/// One key or, while a key is being replaced, several with spaces between them.
pub struct SigningSecret(Vec<Key>);

impl FromStr for SigningSecret {
    type Err = InputError;

    fn from_str(text: &str) -> Result<Self, InputError> {
        let key = |word: &str| {
            let encoded = word.strip_prefix("whsec_").unwrap_or(word).trim_end_matches('=');
            let bytes = STANDARD_NO_PAD.decode(encoded).ok()?;
            (24..=64).contains(&bytes.len()).then(|| Key::new(HMAC_SHA256, &bytes))
        };
        let keys: Option<Vec<_>> = text.split_whitespace().map(key).collect();
        keys.filter(|keys| !keys.is_empty()).map(Self).ok_or_else(|| {
            InputError::new(
                "expected `whsec_` and 24 to 64 bytes in base64, as from \
                 `echo whsec_$(openssl rand -base64 32)`",
            )
        })
    }
}

impl SigningSecret {
    /// The value of the `webhook-signature` header.
    pub fn sign(&self, id: &str, unix_seconds: i64, body: &str) -> String {
        let signed = format!("{id}.{unix_seconds}.{body}");
        let signature = |key: &Key| {
            let tag = hmac::sign(key, signed.as_bytes());
            format!("v1,{}", STANDARD.encode(tag))
        };
        self.0.iter().map(signature).collect::<Vec<_>>().join(" ")
    }
}

//! Payloads are compressed against their bundle's fixed text, which is so stored only once,
//! and then encrypted. A dictionary holds nothing of any request, so it need never be erased.

use std::collections::HashMap;
use std::io::{self, Read as _};

use domain::{Digest, Limits};
use engine::bundle::Bundle;
use serde_json::json;
use zstd::dict::EncoderDictionary;
use zstd::zstd_safe::{CCtx, compress_bound, get_error_name};

use super::database::Tx;
use super::query::sql;
use crate::platform::Result;

const LEVEL: i32 = 1;

pub(crate) struct ZstdDictionary {
    pub hash: Digest,
    text: String,
    prepared: EncoderDictionary<'static>,
}

impl ZstdDictionary {
    pub fn of(bundle: &Bundle) -> Self {
        // In a payload the request is JSON inside a JSON string, so its text is escaped twice.
        let request = json!([bundle.chat_parameters(), bundle.texts()]).to_string();
        let text = json!([bundle.manifest().change_summary, request]).to_string();
        Self {
            hash: Digest::of(&text),
            prepared: EncoderDictionary::copy(text.as_bytes(), LEVEL),
            text,
        }
    }

    /// The context is the caller's, because making one costs more than using it.
    pub fn compress(&self, context: &mut CCtx<'_>, payload: &str) -> io::Result<Vec<u8>> {
        let mut compressed = Vec::with_capacity(compress_bound(payload.len()));
        let (payload, dictionary) = (payload.as_bytes(), self.prepared.as_cdict());
        let done = context.compress_using_cdict(&mut compressed, payload, dictionary);
        done.map(|_| compressed).map_err(|code| io::Error::other(get_error_name(code)))
    }

    pub async fn store(&self, tx: &mut Tx) -> Result<()> {
        let insert =
            sql("INSERT INTO dictionaries (hash, body) VALUES ($1, $2) ON CONFLICT DO NOTHING");
        insert.with((self.hash, tx.keys()?.encrypt(self.text.as_bytes())?)).run(tx).await
    }
}

/// Reads payloads, and remembers the dictionaries that it has met.
#[derive(Default)]
pub(crate) struct Decoder(HashMap<String, Vec<u8>>);

impl Decoder {
    /// None if the stored bytes are damaged.
    pub async fn decode(
        &mut self,
        tx: &mut Tx,
        dictionary: &str,
        stored: &[u8],
    ) -> Result<Option<String>> {
        if !self.0.contains_key(dictionary) {
            let row = sql("SELECT body FROM dictionaries WHERE hash = $1")
                .bind(dictionary)
                .optional(tx)
                .await?;
            let keys = tx.keys()?;
            let text = row.and_then(|(body,): (Vec<u8>,)| keys.decrypt(&body));
            self.0.insert(dictionary.to_owned(), text.unwrap_or_default());
        }
        let Some(compressed) = tx.keys()?.decrypt(stored) else { return Ok(None) };
        let decoder = zstd::Decoder::with_dictionary(&compressed[..], &self.0[dictionary]);
        Ok(decoder.and_then(|decoder| io::read_to_string(decoder.take(Limits::PACKAGE_BYTES))).ok())
    }
}

//! Payloads are compressed against their bundle's fixed text, which is so stored only once.
//! A dictionary holds nothing of any request, so it need never be erased.

use std::collections::HashMap;
use std::io::{self, Read as _};

use domain::Digest;
use domain::bundle::Bundle;
use serde_json::json;
use zstd::bulk::Compressor;
use zstd::dict::EncoderDictionary;

use crate::Result;
use crate::store::{Tx, sql};

const LEVEL: i32 = 3;
/// Far above any package that the limits allow, and a bound on a tampered one.
const LARGEST_PAYLOAD: u64 = 1 << 30;

pub(super) struct Dictionary {
    pub hash: Digest,
    text: String,
    prepared: EncoderDictionary<'static>,
}

impl Dictionary {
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

    pub fn compress(&self, payload: &str) -> io::Result<Vec<u8>> {
        Compressor::with_prepared_dictionary(&self.prepared)?.compress(payload.as_bytes())
    }

    pub async fn store(&self, tx: &mut Tx) -> Result<()> {
        let known = sql("SELECT hash FROM dictionaries WHERE hash = $1")
            .bind(self.hash)
            .optional::<(String,)>(tx)
            .await?;
        if known.is_none() {
            let insert = sql("INSERT INTO dictionaries (hash, body) VALUES ($1, $2)");
            insert.bind(self.hash).bind(self.text.clone().into_bytes()).execute(tx).await?;
        }
        Ok(())
    }
}

/// Reads payloads, and remembers the dictionaries that it has met.
#[derive(Default)]
pub(super) struct Decoder(HashMap<String, Vec<u8>>);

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
            self.0.insert(dictionary.to_owned(), row.map(|(body,)| body).unwrap_or_default());
        }
        let decoder = zstd::Decoder::with_dictionary(stored, &self.0[dictionary]);
        Ok(decoder.and_then(|decoder| io::read_to_string(decoder.take(LARGEST_PAYLOAD))).ok())
    }
}

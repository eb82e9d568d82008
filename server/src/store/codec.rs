//! A payload is compressed against text that is stored only once, and then encrypted. That text is
//! its bundle's dictionary, which holds nothing of any request and so need never be erased, and
//! its passages, which it may share with other packages of the same user.

use std::collections::HashMap;
use std::io::{self, Read as _};

use domain::evidence::{Columns, Content};
use domain::{Digest, Limits};
use engine::bundle::Bundle;
use serde_json::json;
use zstd::dict::EncoderDictionary;
use zstd::zstd_safe::{CCtx, CParameter, SafeResult, compress_bound, get_error_name};

use super::database::Tx;
use super::packages::Sealed;
use super::passages::{self, StoredPassage};
use super::query::sql;
use crate::platform::{Error, Keyring, Result};

const LEVEL: i32 = 1;
/// How far back a match may lie, as a power of two. This is the most that zstd allows everywhere.
const WIDEST_WINDOW: u32 = 30;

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

    pub async fn store(&self, tx: &mut Tx) -> Result<()> {
        let insert =
            sql("INSERT INTO dictionaries (hash, body) VALUES ($1, $2) ON CONFLICT DO NOTHING");
        insert.with((self.hash, tx.keys()?.encrypt(self.text.as_bytes())?)).run(tx).await
    }
}

/// For a batch, because making its context costs more than using it.
pub(crate) struct Encoder<'a> {
    keys: &'a Keyring,
    context: CCtx<'static>,
}

impl<'a> Encoder<'a> {
    pub fn new(keys: &'a Keyring) -> Self {
        Self { keys, context: CCtx::create() }
    }

    /// `content` is the payload's own, and is freed as early as it can be.
    pub fn encode(
        &mut self,
        (columns, salt): (Columns, String),
        (payload, content): (String, Option<Content>),
        dictionary: &ZstdDictionary,
    ) -> Result<Sealed> {
        let texts = content.map(|content| content.passages()).unwrap_or_default();
        let (mut passages, payload) = (Vec::new(), payload.into_bytes());
        let compressed = if texts.is_empty() {
            let prepared = dictionary.prepared.as_cdict();
            compressed(&payload, |out| self.context.compress_using_cdict(out, &payload, prepared))?
        } else {
            let owner = columns.user_key.map(|user| user.to_string()).unwrap_or_default();
            let secret = self.keys.derive(&format!("passages {} {owner}", columns.prompt_key));
            let mut known = dictionary.text.clone().into_bytes();
            for text in texts {
                let body = compressed(text.as_bytes(), |out| {
                    self.context.compress(out, text.as_bytes(), LEVEL)
                })?;
                let (hash, body) =
                    (StoredPassage::hash_of(secret, &text), self.keys.encrypt(&body)?);
                passages.push(StoredPassage { hash, body });
                add_passage(&mut known, text.as_bytes());
            }
            compressed(&payload, |out| compress_against(&known, &payload, out))?
        };
        let payload = self.keys.encrypt(&compressed)?;
        Ok(Sealed { columns, salt, dictionary: dictionary.hash, passages, payload })
    }
}

fn compressed(text: &[u8], compress: impl FnOnce(&mut Vec<u8>) -> SafeResult) -> Result<Vec<u8>> {
    let mut out = Vec::with_capacity(compress_bound(text.len()));
    compress(&mut out)
        .map(|_| out)
        .map_err(|code| Error::internal(io::Error::other(get_error_name(code))))
}

fn compress_against(known: &[u8], payload: &[u8], out: &mut Vec<u8>) -> SafeResult {
    let reach = (known.len() + payload.len()).next_power_of_two().ilog2().min(WIDEST_WINDOW);
    let mut context = CCtx::create();
    context.set_parameter(CParameter::CompressionLevel(LEVEL))?;
    context.set_parameter(CParameter::WindowLog(reach))?;
    context.set_parameter(CParameter::EnableLongDistanceMatching(true))?;
    context.ref_prefix(known)?;
    context.compress2(out, payload)
}

/// Adds it as the input has it, and escaped once more, as the request has it. Where escapes are
/// rare, as in an image, the first form serves for both. Stored payloads depend on every byte of this.
fn add_passage(known: &mut Vec<u8>, text: &[u8]) {
    const RARE: usize = 4096;
    let needs_escape = |byte: &u8| matches!(byte, b'"' | b'\\');
    known.extend_from_slice(text);
    if text.iter().filter(|byte| needs_escape(byte)).count() > text.len() / RARE {
        for run in text.chunk_by(|_, next| !needs_escape(next)) {
            known.extend(needs_escape(&run[0]).then_some(b'\\'));
            known.extend_from_slice(run);
        }
    }
}

/// Reads payloads, and remembers the dictionaries that it has met.
#[derive(Default)]
pub(crate) struct Decoder(HashMap<String, Vec<u8>>);

impl Decoder {
    /// None if the stored bytes are damaged, or a passage is.
    pub async fn decode(
        &mut self,
        tx: &mut Tx,
        (dictionary, passages): (&str, &str),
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
        let (bodies, keys) = (passages::bodies(tx, passages).await?, tx.keys()?);
        let read = || {
            let mut known = self.0[dictionary].clone();
            for id in passages::ids(passages) {
                add_passage(&mut known, &decompress(&keys.decrypt(bodies.get(&id)?)?, &[])?);
                (known.len() as u64 <= Limits::PACKAGE_BYTES).then_some(())?;
            }
            String::from_utf8(decompress(&keys.decrypt(stored)?, &known)?).ok()
        };
        Ok(read())
    }
}

fn decompress(compressed: &[u8], known: &[u8]) -> Option<Vec<u8>> {
    let (mut decoder, mut text) =
        (zstd::Decoder::with_ref_prefix(compressed, known).ok()?, Vec::new());
    decoder.window_log_max(WIDEST_WINDOW).ok()?;
    decoder.take(Limits::PACKAGE_BYTES).read_to_end(&mut text).ok().map(|_| text)
}

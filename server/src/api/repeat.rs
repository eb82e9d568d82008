//! Answers a repeat of any command or form with its first answer, so that a double click, a reload
//! or a retry acts once and still learns what came of it.

use std::sync::Arc;
use std::time::Duration;

use aws_lc_rs::aead::{AES_256_GCM, Aad, NONCE_LEN, Nonce, RandomizedNonceKey};
use axum::body::{Body, to_bytes};
use axum::extract::{FromRequestParts, Request};
use axum::http::HeaderValue;
use axum::http::header::{CONTENT_TYPE, IF_MATCH};
use axum::http::request::Parts;
use axum::middleware::Next;
use axum::response::Response;
use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use domain::Digest;
use serde::{Deserialize, Serialize};

use super::openapi::{Input, Operation};
use crate::platform::http::{Caller, language, read_body};
use crate::platform::{Clock, Error, Keyring, Result, Runner};
use crate::store::attempts::{HEADER, recall, remember, revise};
use crate::store::{Database, IdempotencyKey, KeyUse, from_body, to_body};

/// A form cannot set headers, so its address carries its key and the revision that its page showed.
pub const FORM_KEY: &str = "once";
pub const FORM_REVISION: &str = "seen";

const POLL_INTERVAL: Duration = Duration::from_millis(50);
/// How long a repeat waits for the first to end.
const PATIENCE: Duration = Duration::from_secs(60);

#[derive(Serialize, Deserialize)]
struct FirstAnswer {
    status: u16,
    headers: Vec<(String, String)>,
    body: String,
}

/// An answer may hold a new token or a user's text, so it is stored under a key that only the
/// caller's own key gives.
#[derive(Serialize, Deserialize)]
struct Encrypted {
    nonce: [u8; NONCE_LEN],
    text: String,
}

struct Repeatable {
    repeats: Arc<RepeatedRequests>,
    attempt: KeyUse,
    cipher: RandomizedNonceKey,
}

pub struct RepeatedRequests {
    pub(crate) database: Database,
    pub(crate) clock: Clock,
    pub(crate) runner: Runner,
    pub(crate) keys: Arc<Keyring>,
}

impl RepeatedRequests {
    pub(super) async fn once(
        self: &Arc<Self>,
        mut parts: Parts,
        body: Body,
        next: Next,
    ) -> Result<Response> {
        let form_key = take_form_parameters(&mut parts)?;
        let given = IdempotencyKey::from_request_parts(&mut parts, &()).await?.0;
        let key = given
            .map(|_| parts.headers[HEADER].as_bytes().to_vec())
            .or(form_key.clone().map(Into::into));
        let Some((key, Caller(by))) = key.zip(parts.extensions.get::<Caller>().cloned()) else {
            return Ok(next.run(Request::from_parts(parts, body)).await);
        };
        let body = read_body(Request::from_parts(parts.clone(), body)).await?;

        // Keyed, since a request may hold a password.
        let request =
            self.keys.derive(&format!("request {} {}", parts.uri, content(&parts, &body)));
        // Going back and sending other values from the same page is another act.
        let key = [key, form_key.map(|_| request.bytes().to_vec()).unwrap_or_default()].concat();
        let attempt = KeyUse::new(&by, Digest::of(&key), request, self.clock.now());
        let secret = self.keys.derive(&format!("answer {}", hex::encode(key)));
        let cipher =
            RandomizedNonceKey::new(&AES_256_GCM, secret.bytes()).map_err(Error::internal)?;
        let repeatable = Repeatable { repeats: self.clone(), attempt, cipher };
        // A second click cancels the browser's first request, and the act must not break off with it.
        let work =
            async move { repeatable.run(next.run(Request::from_parts(parts, body.into()))).await };
        self.runner
            .spawn(language::LANGUAGE.scope(language::current(), work))
            .await
            .map_err(Error::internal)?
    }
}

impl Repeatable {
    async fn run(self, act: impl Future<Output = Response>) -> Result<Response> {
        let undecided = |_| {
            let message = "this was sent before and has not ended; look whether it was done";
            Error::conflict("OUTCOME_UNKNOWN", message)
        };
        if let Some(first) =
            tokio::time::timeout(PATIENCE, self.turn()).await.map_err(undecided)??
        {
            return self.open(&first);
        }
        let (head, body) = act.await.into_parts();
        let body = to_bytes(body, usize::MAX).await.map_err(Error::internal)?;
        let headers = head
            .headers
            .iter()
            .filter_map(|(name, value)| Some((name.to_string(), value.to_str().ok()?.to_owned())));
        let (status, text) = (head.status.as_u16(), String::from_utf8_lossy(&body).into_owned());
        let answer = FirstAnswer { status, headers: headers.collect(), body: text };
        // What was refused did nothing, and may be tried again.
        drop(self.keep(Some(&answer).filter(|it| it.status < 400)).await.inspect_err(Error::log));
        Ok(Response::from_parts(head, body.into()))
    }

    /// The first answer, or None once this request has become the first.
    async fn turn(&self) -> Result<Option<Encrypted>> {
        let attempt = Some(&self.attempt);
        loop {
            let mut tx = self.repeats.database.write(&self.attempt.name).await?;
            match recall::<Option<Encrypted>>(&mut tx, attempt).await? {
                Some(Some(first)) => return Ok(Some(first)),
                Some(None) => drop(tx),
                None => {
                    remember(&mut tx, attempt, &None::<Encrypted>).await?;
                    return tx.commit().await.map(|()| None);
                }
            }
            tokio::time::sleep(POLL_INTERVAL).await;
        }
    }

    async fn keep(&self, answer: Option<&FirstAnswer>) -> Result<()> {
        let encrypted = answer.map(|answer| self.encrypt(answer)).transpose()?;
        let mut tx = self.repeats.database.write(&self.attempt.name).await?;
        revise(&mut tx, &self.attempt, encrypted.as_ref()).await?;
        tx.commit().await
    }

    fn encrypt(&self, answer: &FirstAnswer) -> Result<Encrypted> {
        let mut bytes = to_body(answer)?.into_bytes();
        let nonce = self
            .cipher
            .seal_in_place_append_tag(Aad::empty(), &mut bytes)
            .map_err(Error::internal)?;
        Ok(Encrypted { nonce: *nonce.as_ref(), text: STANDARD.encode(bytes) })
    }

    fn open(&self, first: &Encrypted) -> Result<Response> {
        let mut bytes = STANDARD.decode(&first.text).map_err(Error::internal)?;
        let plain = self.cipher.open_in_place(Nonce::from(&first.nonce), Aad::empty(), &mut bytes);
        let FirstAnswer { status, headers, body } =
            from_body(&String::from_utf8_lossy(plain.map_err(Error::internal)?))?;
        let response = headers
            .into_iter()
            .fold(Response::builder().status(status), |it, (name, value)| it.header(name, value));
        response.body(body.into()).map_err(Error::internal)
    }
}

/// Removes the form's key and revision from the query, which handlers do not know. Returns the key.
fn take_form_parameters(request: &mut Parts) -> Result<Option<String>> {
    let query = request.uri.query().unwrap_or_default().to_owned();
    let own =
        |name: &str| query.split('&').find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='));
    let Some(key) = own(FORM_KEY) else { return Ok(None) };
    if let Some(revision) = own(FORM_REVISION) {
        request.headers.insert(IF_MATCH, HeaderValue::from_str(revision).map_err(Error::invalid)?);
    }
    let is_other =
        |pair: &&str| !matches!(pair.split_once('='), Some((FORM_KEY | FORM_REVISION, _)));
    let rest: Vec<&str> = query.split('&').filter(is_other).collect();
    request.uri =
        format!("{}?{}", request.uri.path(), rest.join("&")).parse().map_err(Error::invalid)?;
    Ok(Some(key.to_owned()))
}

/// Without the boundary of an upload, which a browser draws anew each time.
fn content(request: &Parts, body: &[u8]) -> Digest {
    let kind = request.headers.get(CONTENT_TYPE).and_then(|kind| kind.to_str().ok());
    match multer::parse_boundary(kind.unwrap_or_default()) {
        Ok(boundary) => Digest::of(body.escape_ascii().to_string().replace(&boundary, "")),
        Err(_) => Digest::of(body),
    }
}

const MAX_BYTES: usize = 255;

impl<S: Sync> FromRequestParts<S> for IdempotencyKey {
    type Rejection = Error;

    async fn from_request_parts(request: &mut Parts, _: &S) -> Result<Self> {
        match request.headers.get(HEADER) {
            // Most often a variable that was never set, which would protect nothing.
            Some(key) if key.is_empty() || key.len() > MAX_BYTES => {
                Err(Error::invalid(format!("{HEADER}: expected 1 to {MAX_BYTES} bytes")))
            }
            key => Ok(Self(key.map(Digest::of))),
        }
    }
}

impl Input for IdempotencyKey {
    fn describe(operation: &mut Operation<'_>) {
        let text = "For 24 hours, your same request with this key gets the first answer again.";
        operation.header(HEADER, text);
    }
}

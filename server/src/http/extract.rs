//! Extractors that obey the limits in the settings, and whose refusals name the field.

use axum::body::Body;
use axum::extract::{FromRequest, FromRequestParts, Request};
use axum::http::header::{CONTENT_LENGTH, CONTENT_TYPE};
use axum::http::request::Parts;
use axum::http::{HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use bytes::Bytes;
use domain::Limits;
use domain::access::Permission;
use domain::input::{from_fields, from_json, holds_more_values};
use http_body_util::{BodyExt as _, Collected, LengthLimitError, Limited};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::time::timeout;

use super::serve::seconds;
use crate::access::Caller;
use crate::{Error, Result, Services};

/// Enough for a login, and too little for strangers to fill the memory with.
const ANONYMOUS_BYTES: usize = 64 << 10;

/// A JSON body, in or out. No body at all reads as `{}`.
pub struct Json<T>(pub T);

pub struct Form<T>(pub T);

pub struct Query<T>(pub T);

pub struct Path<T>(pub T);

/// How many values a caller may send. Forms have one too, since their fields and files hold JSON.
pub(super) struct Allowance {
    most: usize,
    setting: &'static str,
}

impl Allowance {
    pub fn of(request: &Request, limits: &Limits) -> Self {
        match request.extensions().get::<Caller>() {
            Some(Caller(by)) if by.may(Permission::Publish) => {
                Self { most: limits.bulk_json_values(), setting: Limits::BULK_SETTING }
            }
            _ => Self { most: limits.json_values, setting: "limits.json-values" },
        }
    }

    pub fn check(self, text: &str) -> Result<()> {
        let Self { most, setting } = self;
        if !holds_more_values(text, most) {
            return Ok(());
        }
        let message = format!(
            "the request holds over {most} values, \
             counting each `[`, `{{` and `,`, in strings too ({setting})"
        );
        Err(Error::new(StatusCode::PAYLOAD_TOO_LARGE, "LIMIT_EXCEEDED", message))
    }
}

pub(super) async fn read_body(request: Request, services: &Services) -> Result<Bytes> {
    let limits = &services.settings.limits;
    let (limit, name) = match request.extensions().get::<Caller>() {
        Some(_) => (limits.request_bytes, "limits.request-bytes"),
        None => (ANONYMOUS_BYTES, "before signing in"),
    };
    let too_large = || {
        let message = format!("the request is over the limit of {limit} bytes ({name})");
        Error::new(StatusCode::PAYLOAD_TOO_LARGE, "LIMIT_EXCEEDED", message)
    };
    let too_slow = |_| {
        let time = limits.request_seconds;
        let message = format!("the request took over {time} s to arrive (limits.request-seconds)");
        Error::new(StatusCode::REQUEST_TIMEOUT, "LIMIT_EXCEEDED", message)
    };
    let declared = request
        .headers()
        .get(CONTENT_LENGTH)
        .and_then(|length| length.to_str().ok()?.parse::<usize>().ok());
    // Up to twice the limit is read on, since a client that is still sending would miss the answer.
    let tolerated = limit.saturating_mul(2);
    if declared.is_some_and(|length| length > tolerated) {
        return Err(too_large());
    }
    let reading = Limited::new(request.into_body(), tolerated).collect();
    let read = timeout(seconds(limits.request_seconds), reading).await.map_err(too_slow)?;
    match read.map(Collected::to_bytes) {
        Ok(body) if body.len() <= limit => Ok(body),
        Ok(_) => Err(too_large()),
        Err(error) if error.is::<LengthLimitError>() => Err(too_large()),
        Err(_) => Err(Error::invalid("the request's body broke off")),
    }
}

fn url_encoded<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    Ok(from_fields(serde_urlencoded::Deserializer::new(url::form_urlencoded::parse(bytes)))?)
}

impl<T: DeserializeOwned> FromRequest<Services> for Json<T> {
    type Rejection = Error;

    async fn from_request(request: Request, services: &Services) -> Result<Self> {
        let limits = &services.settings.limits;
        let allowance = Allowance::of(&request, limits);
        let body = read_body(request, services).await?;
        if limits.json_is_too_deep(&body) {
            let message = format!(
                "the JSON nests deeper than {} levels (limits.json-depth)",
                limits.json_depth
            );
            return Err(Error::new(StatusCode::BAD_REQUEST, "LIMIT_EXCEEDED", message));
        }
        let text =
            std::str::from_utf8(&body).map_err(|_| Error::invalid("the body is not UTF-8"))?;
        allowance.check(text)?;
        Ok(Self(from_json(if text.trim().is_empty() { "{}" } else { text })?))
    }
}

impl<T: Serialize> IntoResponse for Json<T> {
    fn into_response(self) -> Response {
        // `axum::Json` writes through a buffer that is slower for many small pieces.
        let kind = [(CONTENT_TYPE, HeaderValue::from_static("application/json"))];
        let body = serde_json::to_vec(&self.0).map_err(Error::internal);
        body.map(|body| (kind, Body::from(body))).into_response()
    }
}

impl<T: DeserializeOwned> FromRequest<Services> for Form<T> {
    type Rejection = Error;

    async fn from_request(request: Request, services: &Services) -> Result<Self> {
        let allowance = Allowance::of(&request, &services.settings.limits);
        let body = read_body(request, services).await?;
        let typed = url::form_urlencoded::parse(&body).map(|(_, value)| value);
        allowance.check(&typed.collect::<String>())?;
        url_encoded(&body).map(Self)
    }
}

impl<T: DeserializeOwned, S: Sync> FromRequestParts<S> for Query<T> {
    type Rejection = Error;

    async fn from_request_parts(request: &mut Parts, _: &S) -> Result<Self> {
        url_encoded(request.uri.query().unwrap_or_default().as_bytes()).map(Self)
    }
}

impl<T: DeserializeOwned + Send, S: Send + Sync> FromRequestParts<S> for Path<T> {
    type Rejection = Error;

    async fn from_request_parts(request: &mut Parts, state: &S) -> Result<Self> {
        let path = axum::extract::Path::from_request_parts(request, state).await;
        path.map(|path| Self(path.0)).map_err(|rejection| Error::invalid(rejection.body_text()))
    }
}

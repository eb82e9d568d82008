//! Extractors that obey the limits in the settings, and whose refusals name the field.

use std::sync::Arc;

use axum::body::Body;
use axum::extract::{FromRequest, FromRequestParts, Request, State};
use axum::http::header::CONTENT_TYPE;
use axum::http::request::Parts;
use axum::http::{HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use bytes::Bytes;
use engine::InputError;
use engine::input::{JsonShape, count_values, from_fields, from_json};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::body::{Allowance, limits_of, read_body};
use crate::platform::error::{Error, Result};
use crate::platform::memory::Reservation;

/// A JSON body, in or out. No body at all reads as `{}`.
pub struct Json<T>(pub T);

/// A JSON body that is within the limits, and has the memory to be parsed in.
pub(crate) struct JsonText {
    body: Bytes,
    memory: Reservation,
}

pub struct Form<T>(pub T);

pub struct Query<T>(pub T);

pub struct Path<T>(pub T);

fn url_encoded<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    Ok(from_fields(serde_urlencoded::Deserializer::new(url::form_urlencoded::parse(bytes)))?)
}

impl<T: DeserializeOwned, S: Sync> FromRequest<S> for Json<T> {
    type Rejection = Error;

    async fn from_request(request: Request, state: &S) -> Result<Self> {
        JsonText::from_request(request, state).await?.parse(from_json).map(Self)
    }
}

impl<S: Sync> FromRequest<S> for JsonText {
    type Rejection = Error;

    async fn from_request(request: Request, _: &S) -> Result<Self> {
        let limits = limits_of(&request);
        let mut allowance = Allowance::of(&request)?;
        let body = read_body(request).await?;
        let shape = JsonShape::of(&body);
        if shape.depth > limits.json_depth {
            let message = format!(
                "the JSON nests deeper than {} levels (limits.json-depth)",
                limits.json_depth
            );
            return Err(Error::new(StatusCode::BAD_REQUEST, "LIMIT_EXCEEDED", message));
        }
        allowance.spend(shape.values)?;
        Ok(Self { memory: allowance.reserve(body.len()).await?, body })
    }
}

impl JsonText {
    pub fn parse<T>(self, read: impl FnOnce(&str) -> Result<T, InputError>) -> Result<T> {
        self.memory.work(|| {
            let text =
                str::from_utf8(&self.body).map_err(|_| Error::invalid("the body is not UTF-8"))?;
            Ok(read(if text.trim().is_empty() { "{}" } else { text })?)
        })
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

impl<T: DeserializeOwned, S: Sync> FromRequest<S> for Form<T> {
    type Rejection = Error;

    async fn from_request(request: Request, _: &S) -> Result<Self> {
        let mut allowance = Allowance::of(&request)?;
        let body = read_body(request).await?;
        for (_, typed) in url::form_urlencoded::parse(&body) {
            allowance.spend(1 + count_values(typed.as_bytes()))?;
        }
        allowance.reserve(body.len()).await?.work(|| url_encoded(&body).map(Self))
    }
}

impl<T: DeserializeOwned, S: Sync> FromRequestParts<S> for Query<T> {
    type Rejection = Error;

    async fn from_request_parts(request: &mut Parts, _: &S) -> Result<Self> {
        // A form sends its empty fields too, and a pasted value may bring a space.
        let given = url::form_urlencoded::parse(request.uri.query().unwrap_or_default().as_bytes());
        let mut filled = url::form_urlencoded::Serializer::new(String::new());
        for (name, value) in given.filter(|(_, value)| !value.trim().is_empty()) {
            filled.append_pair(&name, value.trim());
        }
        url_encoded(filled.finish().as_bytes()).map(Self)
    }
}

impl<T: DeserializeOwned + Send, S: Send + Sync> FromRequestParts<S> for Path<T> {
    type Rejection = Error;

    async fn from_request_parts(request: &mut Parts, state: &S) -> Result<Self> {
        let path = axum::extract::Path::from_request_parts(request, state).await;
        path.map(|path| Self(path.0)).map_err(|rejection| Error::invalid(rejection.body_text()))
    }
}

/// The service that a route was mounted with.
pub(crate) type Service<T> = State<Arc<T>>;

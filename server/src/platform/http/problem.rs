use std::sync::Arc;

use axum::Extension;
use axum::http::header::{CONTENT_TYPE, RETRY_AFTER, WWW_AUTHENTICATE};
use axum::http::{HeaderName, HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use schemars::JsonSchema;
use serde::Serialize;

use super::extract::Json;
use crate::platform::error::Error;

/// An error, as RFC 9457 words it.
#[derive(Serialize, JsonSchema)]
pub struct Problem {
    r#type: &'static str,
    title: &'static str,
    status: u16,
    detail: String,
    /// Stable, for programs to match on.
    code: &'static str,
}

impl Error {
    pub(crate) fn retry_header(&self) -> Option<[(HeaderName, HeaderValue); 1]> {
        self.retry_after.map(|seconds| [(RETRY_AFTER, seconds.into())])
    }
}

impl IntoResponse for Error {
    fn into_response(self) -> Response {
        self.log();
        // For the console, which shows it as a page. It has no cause, so it is not logged again.
        let shown = Extension(Arc::new(Self::new(self.status, self.code, &self.message)));
        let retry = self.retry_header();
        let problem = Problem {
            r#type: "about:blank",
            title: self.status.canonical_reason().unwrap_or_default(),
            status: self.status.as_u16(),
            detail: self.message,
            code: self.code,
        };
        let challenge =
            (self.status == StatusCode::UNAUTHORIZED).then_some([(WWW_AUTHENTICATE, "Bearer")]);
        (
            self.status,
            shown,
            challenge,
            retry,
            [(CONTENT_TYPE, "application/problem+json")],
            Json(problem),
        )
            .into_response()
    }
}

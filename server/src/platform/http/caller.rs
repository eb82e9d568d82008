use std::sync::Arc;

use axum::extract::FromRequestParts;
use axum::http::StatusCode;
use axum::http::request::Parts;
use domain::access::Principal;

use crate::platform::error::{Error, Result};

/// Whoever the route's guard let through.
#[derive(Debug, Clone)]
pub struct Caller(pub Arc<Principal>);

pub(crate) fn unauthenticated(message: &str) -> Error {
    Error::new(StatusCode::UNAUTHORIZED, "UNAUTHENTICATED", message)
}

impl<S: Sync> FromRequestParts<S> for Caller {
    type Rejection = Error;

    async fn from_request_parts(request: &mut Parts, _: &S) -> Result<Self> {
        request.extensions.get().cloned().ok_or_else(|| unauthenticated("this route has no caller"))
    }
}

//! Answers whose type says their status, so that the OpenAPI document can.

use std::collections::BTreeMap;

use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use serde::Serialize;

use super::extract::Json;

pub struct Created<T>(pub T);

/// The work goes on after the answer.
pub struct Accepted<T>(pub T);

/// A refusal has the same body as a success, under 422.
pub struct Decided<T>(pub StatusCode, pub T);

/// A list as the one named field of an object, which leaves room for more fields later.
pub struct Listed<T>(pub Vec<T>);

pub trait ListItem {
    /// The name of the field that holds a list of these.
    const LIST: &'static str;
}

/// Names the list of each type: `lists!(User => "users")`.
macro_rules! lists {
    ($($item:ty => $name:literal),+ $(,)?) => {$(
        impl $crate::platform::http::ListItem for $item {
            const LIST: &'static str = $name;
        }
    )+};
}
pub(crate) use lists;

impl<T> Decided<T> {
    pub fn new(allowed: bool, answer: T) -> Self {
        Self(if allowed { StatusCode::OK } else { StatusCode::UNPROCESSABLE_ENTITY }, answer)
    }
}

impl<T: Serialize> IntoResponse for Created<T> {
    fn into_response(self) -> Response {
        (StatusCode::CREATED, Json(self.0)).into_response()
    }
}

impl<T: Serialize> IntoResponse for Accepted<T> {
    fn into_response(self) -> Response {
        (StatusCode::ACCEPTED, Json(self.0)).into_response()
    }
}

impl<T: Serialize> IntoResponse for Decided<T> {
    fn into_response(self) -> Response {
        (self.0, Json(self.1)).into_response()
    }
}

impl<T: Serialize + ListItem> IntoResponse for Listed<T> {
    fn into_response(self) -> Response {
        Json(BTreeMap::from([(T::LIST, self.0)])).into_response()
    }
}

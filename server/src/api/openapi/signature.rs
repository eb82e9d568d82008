//! What each extractor and each kind of answer adds to an operation.

use std::net::SocketAddr;

use axum::extract::{ConnectInfo, RawQuery, State};
use axum::http::HeaderMap;
use axum::response::Response;
use schemars::JsonSchema;
use serde_json::json;
use tower_sessions::Session;

use super::operation::Operation;
use crate::platform::Result;
use crate::platform::http::{
    Accepted, Caller, Created, Decided, Json, ListItem, Listed, Path, Query,
};
use crate::shared::Seen;

pub trait Input {
    fn describe(_: &mut Operation<'_>) {}
}

pub trait Output {
    fn describe(_: &mut Operation<'_>) {}
}

/// A handler whose arguments and answer can all describe themselves.
pub trait Signature<Arguments> {
    fn describe(operation: &mut Operation<'_>);
}

macro_rules! signatures {
    ($(($($argument:ident),*))*) => {$(
        impl<F, R, $($argument: Input),*> Signature<($($argument,)*)> for F
        where
            F: FnOnce($($argument),*) -> R,
            R: Future<Output: Output>,
        {
            fn describe(operation: &mut Operation<'_>) {
                $(<$argument as Input>::describe(operation);)*
                <R::Output as Output>::describe(operation);
            }
        }
    )*};
}

signatures!(()(A)(A, B)(A, B, C)(A, B, C, D)(A, B, C, D, E));

impl<T> Input for State<T> {}
impl Input for Caller {}
impl Input for HeaderMap {}
impl Input for RawQuery {}
impl Input for Session {}
impl Input for ConnectInfo<SocketAddr> {}

impl<T: JsonSchema> Input for Json<T> {
    fn describe(operation: &mut Operation<'_>) {
        operation.body::<T>();
    }
}

impl<T: JsonSchema> Input for Query<T> {
    fn describe(operation: &mut Operation<'_>) {
        operation.query::<T>();
    }
}

impl<T: JsonSchema> Input for Path<T> {
    fn describe(operation: &mut Operation<'_>) {
        operation.path::<T>();
    }
}

impl<T: Input> Input for Result<T> {
    fn describe(operation: &mut Operation<'_>) {
        T::describe(operation);
    }
}

/// Its route must say what it holds.
impl Output for Response {}

impl<T: Output> Output for Result<T> {
    fn describe(operation: &mut Operation<'_>) {
        T::describe(operation);
    }
}

impl<T: JsonSchema> Output for Json<T> {
    fn describe(operation: &mut Operation<'_>) {
        operation.json::<T>("200", "Done");
    }
}

impl<T: JsonSchema> Output for Created<T> {
    fn describe(operation: &mut Operation<'_>) {
        operation.json::<T>("201", "Created");
    }
}

impl<T: JsonSchema> Output for Accepted<T> {
    fn describe(operation: &mut Operation<'_>) {
        operation.json::<T>("202", "Started");
    }
}

impl<T: JsonSchema> Output for Decided<T> {
    fn describe(operation: &mut Operation<'_>) {
        operation.json::<T>("200", "Done");
        operation.json::<T>("422", "Refused, with the reasons");
        operation.problem("422");
    }
}

impl<T: JsonSchema + ListItem> Output for Listed<T> {
    fn describe(operation: &mut Operation<'_>) {
        let list = operation.output::<Vec<T>>();
        let object =
            json!({ "type": "object", "properties": { T::LIST: list }, "required": [T::LIST] });
        operation.answer("200", "Done", "application/json", object);
    }
}

impl Input for Seen {
    fn describe(operation: &mut Operation<'_>) {
        let text = "The prompt's `revision` that you decided on. If what this act rests on has \
                    changed since, nothing is done, and 409 `STATE_CHANGED` says who did what.";
        operation.header("If-Match", text);
    }
}

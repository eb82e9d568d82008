use axum::http::StatusCode;
use axum::http::header::{CONTENT_TYPE, WWW_AUTHENTICATE};
use axum::response::{IntoResponse, Response};
use serde_json::json;

use crate::Error;

/// An RFC 9457 problem, with our stable `code`.
impl IntoResponse for Error {
    fn into_response(self) -> Response {
        self.log();
        let problem = json!({
            "type": "about:blank",
            "title": self.status.canonical_reason(),
            "status": self.status.as_u16(),
            "detail": self.message,
            "code": self.code,
        });
        let challenge =
            (self.status == StatusCode::UNAUTHORIZED).then_some([(WWW_AUTHENTICATE, "Bearer")]);
        (self.status, challenge, [(CONTENT_TYPE, "application/problem+json")], problem.to_string())
            .into_response()
    }
}

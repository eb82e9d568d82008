//! Refuses writes that another site's page caused, by the headers that only a browser can set.

use axum::http::header::{AUTHORIZATION, COOKIE, HOST, ORIGIN};
use axum::http::request::Parts;

use crate::platform::{Error, Result, Settings};

pub(crate) fn refuse_cross_site(request: &Parts, settings: &Settings) -> Result<()> {
    let header = |name: &str| request.headers.get(name).and_then(|value| value.to_str().ok());
    // A browser adds cookies by itself, but never a token.
    let has_token = token(request).is_some();
    if request.method.is_safe() || has_token {
        return Ok(());
    }
    let same_origin = match (header("sec-fetch-site"), header(ORIGIN.as_str())) {
        (Some(site), _) => matches!(site, "same-origin" | "none"),
        (None, Some(origin)) => {
            let is_public = settings
                .public_url
                .as_ref()
                .is_some_and(|url| url.origin().ascii_serialization() == origin);
            is_public
                || origin
                    .split_once("://")
                    .is_some_and(|(_, host)| Some(host) == header(HOST.as_str()))
        }
        // With no cookie there is no session to abuse, and a browser would have named its origin.
        (None, None) => !request.headers.contains_key(COOKIE),
    };
    if same_origin {
        return Ok(());
    }
    Err(Error::forbidden(
        "CROSS_SITE_REQUEST",
        "this request did not come from the console's own pages",
    ))
}

/// A bearer token, or one in the header that Anthropic's SDKs use.
pub(crate) fn token(request: &Parts) -> Option<&str> {
    let header = |name: &str| request.headers.get(name).and_then(|value| value.to_str().ok());
    let authorization = header(AUTHORIZATION.as_str()).and_then(|value| value.split_once(' '));
    let bearer = authorization.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
    bearer.map(|(_, token)| token).or_else(|| header("x-api-key")).map(str::trim)
}

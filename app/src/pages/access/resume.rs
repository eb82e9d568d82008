//! A form that is sent after its session has ended. The sign-in page carries its fields, and sends
//! them to the same address again, whose handler then shows the form as it was.

use std::net::SocketAddr;
use std::sync::Arc;

use axum::body::Body;
use axum::extract::{ConnectInfo, FromRequest as _, Request, State};
use axum::http::header::CONTENT_LENGTH;
use axum::http::request::Parts;
use axum::http::{Method, StatusCode};
use axum::middleware::Next;
use axum::response::Response;
use server::features::access::sign_in;
use server::platform::http::Form;
use server::{Error, Node, Result};
use tower_sessions::Session;

use super::login::{self, CarriedFields};
use crate::components::{Notice, Tone};
use crate::page::{Page, Resumed};

/// The forms that hold typed text. Each of their handlers asks [`Page::unless_resumed`].
const KEPT: [&str; 14] = [
    "/releases/transition",
    "/releases/rollback",
    "/releases/shadow",
    "/releases/archive",
    "/approvals/{execution_key}",
    "/drafts/{id}",
    "/playground",
    "/prompts/policy",
    "/prompts/case",
    "/prompts/ship",
    "/releases/follow",
    "/evidence/holds",
    "/evidence/erasures",
    "/evidence/packages/{id}",
];
/// Ends the address that the sign-in page posts to.
const MARK: &str = "&signing-in";

pub async fn resume(State(node): State<Arc<Node>>, request: Request, next: Next) -> Response {
    let (parts, body) = request.into_parts();
    let route =
        parts.extensions.get::<axum::extract::MatchedPath>().map_or("", |path| path.as_str());
    let route = route.strip_prefix(node.settings.base_path.as_str()).unwrap_or(route);
    // Every form's address has a query, for its key.
    let address =
        parts.uri.path_and_query().filter(|it| it.query().is_some()).map(ToString::to_string);
    let Some(address) = address.filter(|_| parts.method == Method::POST && KEPT.contains(&route))
    else {
        return next.run(Request::from_parts(parts, body)).await;
    };
    let is_signed_out = match node.logins.caller_of(&parts).await {
        Ok(_) => false,
        Err(error) if error.status == StatusCode::UNAUTHORIZED => true,
        Err(error) => return Page::new(&node, &parts).failure(&error),
    };
    if !is_signed_out && !address.ends_with(MARK) {
        return next.run(Request::from_parts(parts, body)).await;
    }
    let page = Page::new(&node, &parts);
    let carried = carry(&page, (parts, body), (&address, is_signed_out), next).await;
    carried.unwrap_or_else(|error| page.failure(&error))
}

async fn carry(
    page: &Page,
    (mut parts, body): (Parts, Body),
    (address, is_signed_out): (&str, bool),
    next: Next,
) -> Result<Response> {
    let too_large = |error: Error| {
        let advice = t!("you-are-signed-out-and");
        if error.status == StatusCode::PAYLOAD_TOO_LARGE {
            Error::new(error.status, error.code, advice)
        } else {
            error
        }
    };
    let form = Form::<CarriedFields>::from_request(Request::from_parts(parts.clone(), body), &());
    let Form(mut fields) = form.await.map_err(too_large)?;
    let Some(original) = address.strip_suffix(MARK) else {
        let advice = t!("you-were-signed-out-and");
        let page =
            page.with_status(StatusCode::UNAUTHORIZED).saying(Notice::new(Tone::Warning, advice));
        return Ok(login::form(&page, format!("{address}{MARK}"), fields, String::new()));
    };

    let [name, password] = ["username", "password"].map(|wanted| {
        fields
            .extract_if(.., |(name, _)| name == wanted)
            .map(|(_, value)| value)
            .collect::<String>()
    });
    let peer = parts.extensions.get::<ConnectInfo<SocketAddr>>().map(|peer| peer.ip());
    let found = parts.extensions.get::<Session>().zip(peer);
    let (session, peer) = found.ok_or_else(|| Error::invalid(t!("this-request-has-no-session")))?;
    let signed_in = match name.is_empty() && password.is_empty() {
        // By single sign-on, in another tab.
        true if !is_signed_out => Ok(()),
        true => Err(Error::new(
            StatusCode::UNAUTHORIZED,
            "UNAUTHENTICATED",
            t!("you-are-not-signed-in"),
        )),
        false => match page.node.logins.check_login(&name, &password, peer).await {
            Ok(user) => sign_in(&page.node.logins, session, &user).await,
            Err(error) => Err(error),
        },
    };
    if let Err(error) = signed_in {
        return Ok(login::form(&page.with_error(&error), address.to_owned(), fields, name));
    }
    parts.uri = original.parse().map_err(Error::invalid)?;
    parts.headers.remove(CONTENT_LENGTH);
    parts.extensions.insert(Resumed);
    let body = serde_urlencoded::to_string(fields).map_err(Error::internal)?;
    Ok(next.run(Request::from_parts(parts, body.into())).await)
}

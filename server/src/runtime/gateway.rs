//! The gateway: select, prepare, call, and answer in the protocol that the caller spoke.

use axum::extract::State;
use axum::http::header::{CONTENT_TYPE, RETRY_AFTER};
use axum::http::{HeaderMap, HeaderName, HeaderValue};
use axum::response::{IntoResponse, Response};
use domain::Object;
use domain::access::Principal;
use domain::evidence::{Stage, Subject};
use domain::runtime::Selected;
use domain::runtime::protocol::{ChatRequest, Protocol, Relay, Upstream};

use super::call::{Call, Request, Whole};
use super::stream;
use crate::access::Caller;
use crate::evidence::Capture;
use crate::http::Json;
use crate::telemetry::Purpose;
use crate::{Error, Result, Services};

/// The provider's headers that an SDK acts on.
const PASSED_BACK: [HeaderName; 5] = [
    RETRY_AFTER,
    HeaderName::from_static("retry-after-ms"),
    HeaderName::from_static("x-should-retry"),
    HeaderName::from_static("x-request-id"),
    HeaderName::from_static("request-id"),
];
pub(super) const PACKAGE_ID: HeaderName = HeaderName::from_static("x-promptgate-package-id");
const BETA: HeaderName = HeaderName::from_static("anthropic-beta");

pub(super) async fn chat_completions(
    State(services): State<Services>,
    Caller(by): Caller,
    asked: HeaderMap,
    body: Result<Json<Object>>,
) -> Response {
    Gateway { services, protocol: Protocol::OpenAi, asked, headers: HeaderMap::new() }
        .answer(&by, body)
        .await
}

pub(super) async fn messages(
    State(services): State<Services>,
    Caller(by): Caller,
    asked: HeaderMap,
    body: Result<Json<Object>>,
) -> Response {
    Gateway { services, protocol: Protocol::Anthropic, asked, headers: HeaderMap::new() }
        .answer(&by, body)
        .await
}

/// One request on its way through.
struct Gateway {
    services: Services,
    /// The caller's.
    protocol: Protocol,
    asked: HeaderMap,
    /// The answer's. Filled as soon as a bundle is chosen, so that a failed call still names it.
    headers: HeaderMap,
}

impl Gateway {
    async fn answer(mut self, by: &Principal, body: Result<Json<Object>>) -> Response {
        let answer = async { self.relay(by, body?.0).await }.await;
        (self.headers, answer.unwrap_or_else(|error| refusal(self.protocol, &error)))
            .into_response()
    }

    async fn relay(&mut self, by: &Principal, body: Object) -> Result<Response> {
        let request = ChatRequest::parse(self.protocol, body)
            .map_err(|error| Error::unprocessable("INVALID_INPUT", error))?;
        let (streams, wants_usage) = (request.streams(), request.wants_usage());
        let mut call = self.prepare(by, request)?;

        let betas = self.asked.get_all(BETA).iter().map(|value| (BETA, value.clone()));
        let answer = match call.send(betas.collect()).await {
            Ok(response) => {
                let theirs = response.headers();
                self.headers.extend(
                    PASSED_BACK
                        .into_iter()
                        .filter_map(|name| Some((name.clone(), theirs.get(name)?.clone()))),
                );
                if streams && response.status().is_success() {
                    let relay = Relay::new(
                        call.provider.protocol(),
                        self.protocol,
                        wants_usage,
                        self.services.now(),
                    );
                    return Ok(stream::respond(call, response, relay, self.protocol));
                }
                self.whole_answer(&mut call, response).await
            }
            Err(error) => Err(error),
        };
        // A failed call is sealed too: the provider may well have received it.
        let package_id = call.seal().await?.and_then(|id| HeaderValue::try_from(id).ok());
        self.headers.extend(package_id.map(|id| (PACKAGE_ID, id)));
        answer
    }

    async fn whole_answer(&self, call: &mut Call, response: reqwest::Response) -> Result<Response> {
        let content_type =
            response.headers().get(CONTENT_TYPE).cloned().map(|value| [(CONTENT_TYPE, value)]);
        let Whole { status, body, answer } = call.read_whole(response).await?;
        let translated = match answer {
            _ if call.provider.protocol() == self.protocol => {
                return Ok((status, content_type, body).into_response());
            }
            Some(answer) => answer
                .write(self.protocol, self.services.now())
                .map_err(|why| call.provider.garbled(why))?,
            None if status.is_success() => return Err(call.provider.unreadable()),
            None => self.protocol.error(
                status.as_u16(),
                "PROVIDER_ERROR",
                &Protocol::error_message(&body),
            ),
        };
        Ok((status, Json(translated)).into_response())
    }

    fn prepare(&mut self, by: &Principal, request: ChatRequest) -> Result<Call> {
        let (services, ChatRequest { render, options, protocol }) = (&self.services, request);
        let deployment = services.deployment(by, &render.prompt_key)?;
        let selected = services.select(by, &deployment, &render, Purpose::Gateway)?;
        let origin = services.announce(&selected, Purpose::Gateway, &self.asked);
        let shadow = services.plan_shadow(&deployment, &render, &selected, (protocol, &options));

        let (bundle, provider) = (selected.bundle, services.providers.of(selected.bundle)?.clone());
        let upstream =
            Upstream::new(bundle, &selected.prepared, options, protocol, provider.protocol())?;
        describe(&selected, &upstream, &mut self.headers);
        let capture =
            services.need(&deployment, &render, &selected, shadow.is_some()).map(|need| {
                let subject =
                    Subject::of(&selected.id, selected.request_id.clone(), render.event.clone());
                Capture::new(
                    &deployment.registry,
                    bundle,
                    subject,
                    Stage::Decision,
                    &render.input,
                    need,
                )
            });
        let mut call = Request { provider, upstream, origin }.start(services, capture)?;
        call.shadow = shadow;
        Ok(call)
    }
}

fn describe(selected: &Selected<'_>, upstream: &Upstream, headers: &mut HeaderMap) {
    // Names may be in any script, and a header is ASCII.
    let encoded =
        |name: &str| url::form_urlencoded::byte_serialize(name.as_bytes()).collect::<String>();
    let list = |names: &[String]| {
        names
            .iter()
            .take(20)
            .map(|name| encoded(domain::text::head(name, 60)))
            .collect::<Vec<_>>()
            .join(", ")
    };
    let over_budget = selected.prepared.over_budget.then_some("over_budget");
    let losses: Vec<String> = selected
        .prepared
        .losses()
        .iter()
        .map(loss_kind)
        .chain(over_budget.map(Into::into))
        .collect();
    let values = [
        ("x-promptgate-request-id", selected.request_id.clone()),
        ("x-promptgate-version", encoded(selected.bundle.version().as_str())),
        ("x-promptgate-bundle-hash", selected.bundle.hash().to_string()),
        ("x-promptgate-source", <&str>::from(selected.source).to_owned()),
        ("x-promptgate-pin", selected.pin.clone()),
        (
            "x-promptgate-assembled-hash",
            selected.prepared.assembled().event().assembled_hash.to_string(),
        ),
        ("x-promptgate-losses", list(&losses)),
        ("x-promptgate-overridden", list(&upstream.overridden)),
        ("x-promptgate-unused-variables", list(&selected.prepared.unused_variables)),
    ];
    let filled = values.into_iter().filter(|(_, value)| !value.is_empty());
    headers.extend(filled.filter_map(|(name, value)| {
        Some((HeaderName::from_static(name), HeaderValue::try_from(value).ok()?))
    }));
}

fn loss_kind(loss: &domain::prompt::Loss) -> String {
    serde_json::json!(loss)["kind"].as_str().unwrap_or_default().to_owned()
}

/// An error in the protocol's own shape, which its SDKs turn into their exceptions.
pub(super) fn refusal(protocol: Protocol, error: &Error) -> Response {
    error.log();
    (error.status, Json(protocol.error(error.status.as_u16(), error.code, &error.message)))
        .into_response()
}

//! The gateway: select, prepare, call, and answer in the protocol that the caller spoke.

use std::sync::Arc;

use axum::extract::State;
use axum::http::header::{CONTENT_TYPE, RETRY_AFTER};
use axum::http::{HeaderMap, HeaderName, HeaderValue};
use axum::response::{IntoResponse, Response};
use domain::access::Principal;
use domain::evidence::{SealedRequest, Stage};
use domain::usage::Purpose;
use engine::protocol::{Answer, CallerBody, CallerRequest, Protocol, Upstream};
use engine::select::{Deployment, Selected};

use super::admission::Admission;
use super::bill::Bill;
use super::call::{Call, WholeAnswer};
use super::enforce::{Enforced, Enforcer};
use super::failover::Reply;
use super::request::ReadyCall;
use super::select::Gateway;
use super::stream::{self, PACKAGE_ID};
use crate::platform::http::{Caller, Json, JsonText, Service};
use crate::platform::{Error, Result};
use crate::shared::{Capture, model_of};

/// The provider's headers that an SDK acts on.
const PASSED_BACK: [HeaderName; 5] = [
    RETRY_AFTER,
    HeaderName::from_static("retry-after-ms"),
    SHOULD_RETRY,
    HeaderName::from_static("x-request-id"),
    HeaderName::from_static("request-id"),
];
const RULING: HeaderName = HeaderName::from_static("x-promptgate-minimum-action-result");
const MODEL: HeaderName = HeaderName::from_static("x-promptgate-model");
const ATTEMPTS: HeaderName = HeaderName::from_static("x-promptgate-attempts");
pub(super) const SHOULD_RETRY: HeaderName = HeaderName::from_static("x-should-retry");
const JSON: HeaderValue = HeaderValue::from_static("application/json");
const USUAL_HEADERS: usize = 12;
const LONGEST_SDK_WAIT: u32 = 60;
const BETA: HeaderName = HeaderName::from_static("anthropic-beta");

pub(crate) async fn answer(
    protocol: Protocol,
    State(gateway): Service<Gateway>,
    Caller(by): Caller,
    admission: Admission,
    body: Result<JsonText>,
) -> Response {
    Exchange::new(gateway, protocol, admission).answer(&by, body).await
}

pub(super) fn parse(protocol: Protocol, body: JsonText) -> Result<CallerRequest> {
    CallerRequest::parse(body.parse(|text| CallerBody::read(protocol, text))?)
        .map_err(|error| Error::unprocessable("INVALID_INPUT", error))
}

/// The caller's headers that the provider gets.
pub(super) fn passed_on(asked: &HeaderMap) -> HeaderMap {
    asked.get_all(BETA).iter().map(|value| (BETA, value.clone())).collect()
}

/// One request on its way through.
struct Exchange {
    gateway: Arc<Gateway>,
    /// The caller's.
    protocol: Protocol,
    admission: Admission,
    /// The answer's. Filled as soon as a bundle is chosen, so that a failed call still names it.
    headers: HeaderMap,
}

impl Exchange {
    fn new(gateway: Arc<Gateway>, protocol: Protocol, admission: Admission) -> Self {
        Self { gateway, protocol, admission, headers: HeaderMap::with_capacity(USUAL_HEADERS) }
    }

    async fn answer(mut self, by: &Principal, body: Result<JsonText>) -> Response {
        let answer = async { self.relay(by, body?).await }.await;
        let mut answer = answer.unwrap_or_else(|error| refusal(self.protocol, &error));
        // Our header map is the larger, so the answer's headers are moved into it.
        self.headers.extend(std::mem::take(answer.headers_mut()));
        *answer.headers_mut() = self.headers;
        answer
    }

    async fn relay(&mut self, by: &Principal, body: JsonText) -> Result<Response> {
        self.admission.no_place.map_or(Ok(()), Err)?;
        let request = parse(self.protocol, body)?;
        let (streams, wants_usage) = (request.streams(), request.wants_usage());
        let deployment = self.gateway.snapshots.deployment(by, &request.render.prompt_key)?;
        self.admission.memory.for_prompt(deployment.largest_bundle).await?;
        let (mut call, enforcer) =
            self.admission.memory.clone().work(|| self.prepare(by, deployment, request))?;

        let betas = passed_on(&self.admission.headers);
        let listener = (streams && enforcer.is_none()).then_some((self.protocol, wants_usage));
        let reply = call.ask(&betas, listener).await;
        self.describe_call(&call);
        let delivery = match reply {
            Ok(Reply::Stream(stream)) => return Ok(stream.respond(call)),
            Ok(Reply::Whole(first)) => Ok(self.enforce(&mut call, first, enforcer, &betas).await),
            Err(error) => Err(error),
        };
        let held = delivery.as_ref().ok().and_then(Enforced::answer).filter(|_| streams);
        let events =
            held.map(|it| it.as_events(self.protocol, wants_usage, self.gateway.clock.now()));
        let whole = delivery.and_then(|delivery| self.whole_answer(&mut call, delivery));
        // A failed call is sealed too: the provider may well have received it.
        let package_id = call.seal().await?;
        let header = package_id.as_deref().and_then(|id| HeaderValue::try_from(id).ok());
        self.headers.extend(header.map(|id| (PACKAGE_ID, id)));
        whole.map(|whole| events.map_or(whole, |it| stream::replay(it, package_id.as_deref())))
    }

    fn describe_call(&mut self, call: &Call) {
        let passed = |name: HeaderName| Some((name.clone(), call.headers.get(name)?.clone()));
        self.headers.extend(PASSED_BACK.into_iter().filter_map(passed));
        self.headers
            .extend(model_name(&call.route.to_string()).try_into().ok().map(|it| (MODEL, it)));
        for (route, why) in &call.unfit {
            tracing::warn!(%route, why, "no route answered, and this one could not be asked");
        }
        let failed =
            call.attempts.iter().map(|it| format!("{}={}", model_name(&it.model), it.error));
        let unfit = call
            .unfit
            .iter()
            .map(|(it, _)| format!("{}=UNSUPPORTED_BY_PROVIDER", model_name(&it.to_string())));
        let all = failed.chain(unfit).reduce(|all, next| format!("{all}, {next}"));
        self.headers.extend(all.and_then(|all| Some((ATTEMPTS, all.try_into().ok()?))));
        // An SDK's own tries would multiply ours.
        if !call.attempts.is_empty() {
            self.headers.insert(SHOULD_RETRY, HeaderValue::from_static("false"));
        }
    }

    async fn enforce(
        &mut self,
        call: &mut Call,
        first: WholeAnswer,
        enforcer: Option<Box<Enforcer>>,
        betas: &HeaderMap,
    ) -> Enforced {
        let Some(enforcer) = enforcer else { return Enforced::Whole(first) };
        let (delivery, result) =
            Box::pin(enforcer.hold(&self.gateway.calls, call, first, betas)).await;
        let result = result.and_then(|result| HeaderValue::try_from(result.to_string()).ok());
        self.headers.extend(result.map(|result| (RULING, result)));
        delivery
    }

    fn whole_answer(&self, call: &mut Call, delivery: Enforced) -> Result<Response> {
        let write = |call: &mut Call, answer: Answer| {
            let body = answer.to_json(self.protocol, self.gateway.clock.now());
            let body = body.map_err(|why| call.route.provider.garbled(why));
            let body = body.inspect_err(|error| call.failed(error.code))?;
            Ok(([(CONTENT_TYPE, JSON)], body).into_response())
        };
        let WholeAnswer { status, body, answer } = match delivery {
            Enforced::Whole(whole) => whole,
            Enforced::Fallback(answer) => return write(call, answer),
        };
        let translated = match answer {
            _ if call.route.provider.protocol == self.protocol => {
                // An error may have taken the place of a stream.
                let of_body = |theirs: &HeaderValue| match theirs.as_bytes() {
                    kind if kind.starts_with(b"text/event-stream") && answer.is_none() => JSON,
                    _ => theirs.clone(),
                };
                let content_type =
                    call.headers.get(CONTENT_TYPE).map(|it| [(CONTENT_TYPE, of_body(it))]);
                return Ok((status, content_type, body).into_response());
            }
            Some(answer) => return write(call, answer),
            None => self.protocol.error(
                status.as_u16(),
                "PROVIDER_ERROR",
                &Protocol::error_message(&body),
            ),
        };
        Ok((status, Json(translated)).into_response())
    }

    fn prepare(
        &mut self,
        by: &Principal,
        deployment: Arc<Deployment>,
        request: CallerRequest,
    ) -> Result<(Call, Option<Box<Enforcer>>)> {
        let (gateway, protocol, CallerRequest { render, options }) =
            (&self.gateway, self.protocol, request);

        let selected = gateway.select(by, &deployment, &render, Purpose::Gateway)?;
        let bundle = selected.bundle;
        let routes = model_of(bundle)
            .and_then(|model| gateway.providers.routes(model, &bundle.model().fallback));
        // Ahead of the watch, since a token's limit is no failure of the version.
        self.admission.require_prices(routes.as_deref().unwrap_or_default(), &gateway.settings)?;
        let watch = gateway.observations.watch(&deployment, &selected);
        let origin = gateway.announce(&selected, Purpose::Gateway, &self.admission.headers);
        let copy = gateway.shadows.copy(&deployment, &render, &selected);

        let mut request =
            ReadyCall::new(routes?, (bundle, &selected.prepared), (protocol, options), origin)?;
        describe(&selected, &request.first.upstream, &mut self.headers);
        let registry = &deployment.registry;
        let capture = gateway.need(&deployment, &render, &selected, copy.as_deref()).map(|need| {
            let subject =
                SealedRequest::of(&selected.id, selected.request_id.clone(), render.event.clone());
            Capture::new(registry, bundle, subject, Stage::Decision, &render.input, need)
        });

        let enforcer = Enforcer::of(selected.prepared.floor.as_ref(), &mut request)?;
        let mut call = request.start(&gateway.calls, capture);
        let shadows = gateway.shadows.clone();
        call.follow_up = copy.map(|copy| Box::new(move |served| shadows.start(copy, served)) as _);
        call.watch = Some(watch);
        call.bill = self
            .admission
            .payer
            .take()
            .map(|payer| Bill::new(payer, selected.prepared.input_tokens));
        // An enforcer holds the request too, to ask again.
        if enforcer.is_none() {
            call.hold(self.admission.memory.clone());
        }
        Ok((call, enforcer))
    }
}

/// Names may be in any script, and a header is ASCII.
fn encoded(name: &str) -> String {
    url::form_urlencoded::byte_serialize(name.as_bytes()).collect()
}

fn model_name(name: &str) -> String {
    encoded(name).replace("%2F", "/").replace("%3A", ":")
}

fn describe(selected: &Selected<'_>, upstream: &Upstream, headers: &mut HeaderMap) {
    let list = |names: &[String]| {
        let shown = names.iter().take(20).map(|name| encoded(engine::text::head(name, 60)));
        shown.collect::<Vec<_>>().join(", ")
    };
    let over_budget = selected.prepared.over_budget.then_some("over_budget");
    let losses = selected.prepared.losses();
    let losses: Vec<_> = losses.iter().map(loss_kind).chain(over_budget.map(Into::into)).collect();
    let floor = selected.prepared.floor.as_ref();
    // Made at compile time, which checks them there and not on each request.
    macro_rules! own {
        ($name:literal) => {
            const { HeaderName::from_static(concat!("x-promptgate-", $name)) }
        };
    }
    let values = [
        (own!("request-id"), selected.request_id.clone()),
        (own!("version"), encoded(selected.bundle.version().as_str())),
        (own!("bundle-hash"), selected.bundle.hash().to_string()),
        (own!("source"), <&str>::from(selected.source).to_owned()),
        (own!("pin"), selected.pin.clone()),
        (own!("assembled-hash"), selected.prepared.assembled().event().assembled_hash.to_string()),
        (own!("minimum-action"), floor.map(|it| encoded(&it.action)).unwrap_or_default()),
        (own!("losses"), list(&losses)),
        (own!("overridden"), list(&upstream.overridden)),
        (own!("unused-variables"), list(&selected.prepared.unused_variables)),
    ];
    let filled = values.into_iter().filter(|(_, value)| !value.is_empty());
    headers.extend(filled.filter_map(|(name, value)| Some((name, value.try_into().ok()?))));
}

fn loss_kind(loss: &engine::prompt::Loss) -> String {
    serde_json::json!(loss)["kind"].as_str().unwrap_or_default().to_owned()
}

/// An error in the protocol's own shape, which its SDKs turn into their exceptions.
pub(crate) fn refusal(protocol: Protocol, error: &Error) -> Response {
    error.log();
    let body = protocol.error(error.status.as_u16(), error.code, &error.message);
    // Or an SDK would try again at once, in place of a wait that is too long for it.
    let is_long = error.retry_after.is_some_and(|seconds| seconds > LONGEST_SDK_WAIT);
    let no_retry = is_long.then_some([(SHOULD_RETRY, "false")]);
    (error.status, error.retry_header(), no_retry, Json(body)).into_response()
}

//! Deny by default: a route cannot be added without saying who may call it.

use std::sync::Arc;

use axum::Router;
use axum::extract::{Request, State};
use axum::handler::Handler;
use axum::http::Method;
use axum::http::header::ACCEPT;
use axum::http::request::Parts;
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{IntoResponse as _, Response};
use axum::routing::{MethodRouter, get, post};
use domain::Digest;
use domain::access::{Permission, Principal};

use super::openapi::{Access, Described, Input as _, Operation, RouteSpec, Signature};
use super::repeat::RepeatedRequests;
use crate::features::access::{Logins, refuse_cross_site, token};
use crate::platform::http::{Bulk, discard, unknown_route};
use crate::platform::{Error, Reservation, Result};
use crate::shared::TokenLimits;
use crate::store::IdempotencyKey;

/// Words a guard's refusal in the form that a group of routes answers in.
type Refuse = Arc<dyn Fn(Error, &Parts) -> Response + Send + Sync>;

/// Routes whose handlers get one service.
pub(crate) type Api<T> = Routes<Arc<T>>;

/// `S` is the state of the handlers that are added next.
pub struct Routes<S = ()> {
    router: Router,
    specs: Vec<RouteSpec>,
    guard: RouteGuard,
    tag: &'static str,
    state: S,
}

#[derive(Clone)]
struct RouteGuard {
    logins: Arc<Logins>,
    repeats: Arc<RepeatedRequests>,
    access: Access,
    refuse: Refuse,
    answers_repeats: bool,
    /// Set for the routes that count against a token's limits.
    token_limits: Option<Arc<TokenLimits>>,
}

impl Routes {
    pub(crate) fn new(logins: Arc<Logins>, repeats: Arc<RepeatedRequests>) -> Self {
        let (access, answers_repeats) = (Access::Public, false);
        let refuse: Refuse = Arc::new(|error, _| error.into_response());
        let guard =
            RouteGuard { logins, repeats, access, refuse, answers_repeats, token_limits: None };
        Self { router: Router::new(), specs: Vec::new(), guard, tag: "", state: () }
    }
}

impl<S: Clone + Send + Sync + 'static> Routes<S> {
    pub fn using<T: Clone>(self, state: &T) -> Routes<T> {
        let Self { router, specs, guard, tag, .. } = self;
        Routes { router, specs, guard, tag, state: state.clone() }
    }

    /// How the routes that follow word a refusal, if not as a problem in JSON.
    pub fn refusing(
        mut self,
        refuse: impl Fn(Error, &Parts) -> Response + Send + Sync + 'static,
    ) -> Self {
        self.guard.refuse = Arc::new(refuse);
        self
    }

    pub fn get<T: 'static>(
        self,
        path: &str,
        access: impl Into<Access>,
        handler: impl Handler<T, S>,
    ) -> Self {
        self.route(Method::GET, path, access.into(), get(handler))
    }

    pub fn post<T: 'static>(
        self,
        path: &str,
        access: impl Into<Access>,
        handler: impl Handler<T, S>,
    ) -> Self {
        self.route(Method::POST, path, access.into(), post(handler))
    }

    /// The heading in the API's reference for the routes that follow.
    pub fn about(self, tag: &'static str) -> Self {
        Self { tag, ..self }
    }

    /// Whether the POSTs that follow answer a repeat with the first answer.
    pub fn answering_repeats(mut self, answers_repeats: bool) -> Self {
        self.guard.answers_repeats = answers_repeats;
        self
    }

    /// The routes that follow count against their token's limits.
    pub(crate) fn limited_by(mut self, limits: &Arc<TokenLimits>) -> Self {
        self.guard.token_limits = Some(limits.clone());
        self
    }

    /// A GET of the API, which enters the OpenAPI document.
    pub fn query<T: 'static, A, H: Handler<T, S> + Signature<A>>(
        self,
        path: &str,
        access: impl Into<Access>,
        summary: &'static str,
        handler: H,
    ) -> Self {
        self.get(path, access, handler).described(summary).detail(H::describe)
    }

    /// A POST of the API, which enters the OpenAPI document.
    pub fn command<T: 'static, A, H: Handler<T, S> + Signature<A>>(
        self,
        path: &str,
        access: impl Into<Access>,
        summary: &'static str,
        handler: H,
    ) -> Self {
        let routes = self.post(path, access, handler).described(summary).detail(H::describe);
        if routes.guard.answers_repeats { routes.detail(IdempotencyKey::describe) } else { routes }
    }

    fn described(mut self, summary: &'static str) -> Self {
        if let Some(last) = self.specs.last_mut() {
            last.described = Some(Described { tag: self.tag, summary, parts: Vec::new() });
        }
        self
    }

    /// Says of the last route what its signature cannot.
    pub fn detail(mut self, describe: fn(&mut Operation<'_>)) -> Self {
        let last = self.specs.last_mut().and_then(|route| route.described.as_mut());
        last.into_iter().for_each(|described| described.parts.push(describe));
        self
    }

    fn route(
        mut self,
        method: Method,
        path: &str,
        access: Access,
        handler: MethodRouter<S>,
    ) -> Self {
        let answers_repeats = self.guard.answers_repeats && method == Method::POST;
        let guard = Arc::new(RouteGuard { access, answers_repeats, ..self.guard.clone() });
        let guarded = handler.route_layer(from_fn_with_state(guard, RouteGuard::run));
        self.specs.push(RouteSpec { method, path: path.to_owned(), access, described: None });
        Self { router: self.router.route(path, guarded.with_state(self.state.clone())), ..self }
    }

    /// Raises the body limits of the routes added so far, for callers with this permission.
    pub(crate) fn in_bulk_for(self, permission: Permission) -> Self {
        self.map(|router| router.route_layer(axum::Extension(Bulk(permission))))
    }

    pub fn merge(mut self, other: Routes<impl Sized>) -> Self {
        self.specs.extend(other.specs);
        self.map(|router| router.merge(other.router))
    }

    pub fn nest(mut self, prefix: &str, other: Routes<impl Sized>) -> Self {
        let prefixed = |spec: RouteSpec| RouteSpec {
            path: format!("{prefix}{}", spec.path.trim_end_matches('/')),
            ..spec
        };
        self.specs.extend(other.specs.into_iter().map(prefixed));
        self.map(|router| router.nest(prefix, other.router))
    }

    /// Answers an unknown address: a browser in this group's own form, and anyone else in JSON.
    pub(crate) fn or_not_found(self) -> Self {
        let RouteGuard { logins, refuse, .. } = self.guard.clone();
        let answer = async move |mut request: Parts| {
            let accepted = request.headers.get(ACCEPT).and_then(|kinds| kinds.to_str().ok());
            if !accepted.is_some_and(|kinds| kinds.contains("text/html")) {
                return unknown_route().into_response();
            }
            if let Ok(caller) = logins.identify(&request).await {
                request.extensions.insert(caller);
            }
            let error = Error::not_found("UNKNOWN_ROUTE", "there is no page at this address");
            refuse(error, &request)
        };
        self.map(|router| router.fallback(answer))
    }

    /// Every route, for the test that walks them all.
    pub fn specs(&self) -> &[RouteSpec] {
        &self.specs
    }

    pub fn map(self, change: impl FnOnce(Router) -> Router) -> Self {
        Self { router: change(self.router), ..self }
    }

    pub(crate) fn into_router(self) -> Router {
        self.router
    }
}

impl RouteGuard {
    async fn run(State(guard): State<Arc<Self>>, request: Request, next: Next) -> Response {
        let (mut parts, body) = request.into_parts();
        if let Some(memory) = parts.extensions.get_mut::<Reservation>() {
            memory.is_urgent = !matches!(guard.access, Access::Needs(Permission::Serve));
        }
        match guard.admit(&mut parts).await {
            Ok(()) if guard.answers_repeats => {
                // Boxed, or every request would carry its size around.
                let answer = Box::pin(guard.repeats.once(parts.clone(), body, next)).await;
                answer.unwrap_or_else(|error| (guard.refuse)(error, &parts))
            }
            Ok(()) => next.run(Request::from_parts(parts, body)).await,
            Err(error) => {
                if error.retry_after.is_some() {
                    discard(body, &guard.logins.settings.limits);
                }
                (guard.refuse)(error, &parts)
            }
        }
    }

    async fn admit(&self, request: &mut Parts) -> Result<()> {
        refuse_cross_site(request, &self.logins.settings)?;
        if let Access::Needs(permission) = self.access {
            let caller = self.logins.identify(request).await?;
            // Inserted first, so that a refusal's page can say who is signed in.
            request.extensions.insert(caller.clone());
            caller.0.require(permission)?;
            self.count_against_limits(&caller.0, request)?;
        }
        Ok(())
    }

    fn count_against_limits(&self, by: &Principal, request: &mut Parts) -> Result<()> {
        let limits = self.token_limits.as_ref().filter(|_| request.method == Method::POST);
        let grant = by.token.as_ref().filter(|it| it.has_limits());
        let Some((limits, grant)) = limits.zip(grant) else { return Ok(()) };
        if let Some(payer) = limits.admit(Digest::of(token(request).unwrap_or_default()), grant)? {
            request.extensions.insert(payer);
        }
        Ok(())
    }
}

//! Deny by default: a route cannot be added without saying who may call it.

use axum::Router;
use axum::extract::{Request, State};
use axum::handler::Handler;
use axum::http::Method;
use axum::http::header::ACCEPT;
use axum::http::request::Parts;
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{IntoResponse as _, Response};
use axum::routing::{MethodRouter, get, post};
use domain::access::Permission;

use crate::access::{Caller, refuse_cross_site};
use crate::openapi::{Described, Operation, Signature};
use crate::{Error, Result, Services};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Public,
    Needs(Permission),
}

impl From<Permission> for Access {
    fn from(permission: Permission) -> Self {
        Self::Needs(permission)
    }
}

/// Words a guard's refusal in the form that a group of routes answers in.
pub type Refuse = fn(Error, &Services, &Parts) -> Response;

#[derive(Debug, Clone)]
pub struct RouteSpec {
    pub method: Method,
    pub path: String,
    pub access: Access,
    /// None for a page of the console.
    pub described: Option<Described>,
}

pub struct Routes {
    router: Router<Services>,
    specs: Vec<RouteSpec>,
    services: Services,
    refuse: Refuse,
    tag: &'static str,
}

#[derive(Clone)]
struct Guard {
    services: Services,
    access: Access,
    refuse: Refuse,
}

impl Routes {
    pub fn new(services: &Services, refuse: Refuse) -> Self {
        Self {
            router: Router::new(),
            specs: Vec::new(),
            services: services.clone(),
            refuse,
            tag: "",
        }
    }

    pub fn get<T: 'static>(
        self,
        path: &str,
        access: impl Into<Access>,
        handler: impl Handler<T, Services>,
    ) -> Self {
        self.route(Method::GET, path, access.into(), get(handler))
    }

    pub fn post<T: 'static>(
        self,
        path: &str,
        access: impl Into<Access>,
        handler: impl Handler<T, Services>,
    ) -> Self {
        self.route(Method::POST, path, access.into(), post(handler))
    }

    /// The heading in the API's reference for the routes that follow.
    pub fn about(self, tag: &'static str) -> Self {
        Self { tag, ..self }
    }

    /// A GET of the API, which enters the OpenAPI document.
    pub fn query<T: 'static, A, H: Handler<T, Services> + Signature<A>>(
        self,
        path: &str,
        access: impl Into<Access>,
        handler: H,
        summary: &'static str,
    ) -> Self {
        self.get(path, access, handler).described(summary).detail(H::describe)
    }

    /// A POST of the API, which enters the OpenAPI document.
    pub fn command<T: 'static, A, H: Handler<T, Services> + Signature<A>>(
        self,
        path: &str,
        access: impl Into<Access>,
        handler: H,
        summary: &'static str,
    ) -> Self {
        self.post(path, access, handler).described(summary).detail(H::describe)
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
        handler: MethodRouter<Services>,
    ) -> Self {
        let guard = Guard { services: self.services.clone(), access, refuse: self.refuse };
        self.specs.push(RouteSpec { method, path: path.to_owned(), access, described: None });
        self.map(|router| {
            router.route(path, handler.route_layer(from_fn_with_state(guard, Guard::run)))
        })
    }

    pub fn merge(mut self, other: Self) -> Self {
        self.specs.extend(other.specs);
        self.map(|router| router.merge(other.router))
    }

    pub fn nest(mut self, prefix: &str, other: Self) -> Self {
        let prefixed =
            |spec: RouteSpec| RouteSpec { path: format!("{prefix}{}", spec.path), ..spec };
        self.specs.extend(other.specs.into_iter().map(prefixed));
        self.map(|router| router.nest(prefix, other.router))
    }

    /// Answers an unknown address: a browser in this group's own form, and anyone else in JSON.
    pub(super) fn or_not_found(self) -> Self {
        let refuse = self.refuse;
        let answer = async move |State(services): State<Services>, mut request: Parts| {
            let accepted = request.headers.get(ACCEPT).and_then(|kinds| kinds.to_str().ok());
            if !accepted.is_some_and(|kinds| kinds.contains("text/html")) {
                return unknown_route().into_response();
            }
            if let Ok(caller) = Caller::identify(&services, &request).await {
                request.extensions.insert(caller);
            }
            let error = Error::not_found("UNKNOWN_ROUTE", "there is no page at this address");
            refuse(error, &services, &request)
        };
        self.map(|router| router.fallback(answer))
    }

    /// Every route, for the test that walks them all.
    pub fn specs(&self) -> &[RouteSpec] {
        &self.specs
    }

    pub(crate) fn map(self, change: impl FnOnce(Router<Services>) -> Router<Services>) -> Self {
        Self { router: change(self.router), ..self }
    }

    pub(super) fn into_router(self) -> Router<Services> {
        self.router
    }
}

pub(super) fn unknown_route() -> Error {
    Error::not_found("UNKNOWN_ROUTE", "there is no such route")
}

impl Guard {
    async fn run(State(guard): State<Self>, request: Request, next: Next) -> Response {
        let (mut parts, body) = request.into_parts();
        match guard.admit(&mut parts).await {
            Ok(()) => next.run(Request::from_parts(parts, body)).await,
            Err(error) => (guard.refuse)(error, &guard.services, &parts),
        }
    }

    async fn admit(&self, request: &mut Parts) -> Result<()> {
        refuse_cross_site(request, &self.services.settings)?;
        if let Access::Needs(permission) = self.access {
            let caller = Caller::identify(&self.services, request).await?;
            // Inserted first, so that a refusal's page can say who is signed in.
            request.extensions.insert(caller.clone());
            caller.0.require(permission)?;
        }
        Ok(())
    }
}

//! A request in the form of each route that could answer it.

use std::sync::Arc;

use domain::{Object, Timestamp};
use engine::bundle::Bundle;
use engine::prepare::Prepared;
use engine::protocol::{Protocol, Upstream, without_credentials};

use crate::platform::{Error, Result};
use crate::shared::Route;
use crate::shared::telemetry::Origin;

#[derive(Clone)]
pub(super) struct RoutedRequest {
    pub route: Route,
    pub upstream: Upstream,
}

/// A call that is ready to be made.
#[derive(Clone)]
pub(super) struct ReadyCall {
    pub first: RoutedRequest,
    /// For when that route is down.
    pub others: Vec<RoutedRequest>,
    /// Those whose protocol cannot express the request, and why.
    pub unfit: Vec<(Route, String)>,
    pub origin: Arc<Origin>,
}

impl ReadyCall {
    /// `options` are a caller's, in the protocol `from`.
    pub fn new(
        routes: Vec<Route>,
        (bundle, prepared): (&Bundle, &Prepared<'_>),
        (from, options): (Protocol, Object),
        origin: Arc<Origin>,
    ) -> Result<Self> {
        let routed = |route: Route, options: Object| {
            let mut upstream = route.provider.upstream(bundle, prepared, options, from)?;
            upstream.model.clone_from(&route.model);
            Ok::<_, Error>(RoutedRequest { route, upstream })
        };
        let mut routes = routes.into_iter();
        let first =
            routes.next().ok_or_else(|| Error::internal(anyhow::anyhow!("a call has no route")))?;
        let (mut others, mut unfit) = (Vec::new(), Vec::new());
        for route in routes {
            match routed(route.clone(), options.clone()) {
                Ok(request) => others.push(request),
                Err(why) => unfit.push((route, why.message)),
            }
        }
        Ok(Self { first: routed(first, options)?, others, unfit, origin })
    }

    pub fn upstreams(&mut self) -> impl Iterator<Item = &mut Upstream> {
        std::iter::once(&mut self.first).chain(&mut self.others).map(|it| &mut it.upstream)
    }

    /// By this route alone, if it is one of them.
    pub fn by(self, route: &Route) -> Self {
        let is_it = |it: &RoutedRequest| it.route.to_string() == route.to_string();
        let first = self.others.into_iter().find(is_it).unwrap_or(self.first);
        Self { first, others: Vec::new(), unfit: Vec::new(), origin: self.origin }
    }

    /// The request to begin with, and those that are left.
    pub fn split(self, now: Timestamp) -> (RoutedRequest, Vec<RoutedRequest>) {
        let Self { first, mut others, .. } = self;
        if others.is_empty() || first.route.takes_a_call(now) {
            return (first, others);
        }
        others.insert(0, first);
        let index = others.iter().skip(1).position(|it| it.route.takes_a_call(now));
        (others.remove(index.map_or(0, |index| index + 1)), others)
    }
}

/// The first that is not cooling down, or else the first: a route that was down is better than none.
pub(super) fn take_next(left: &mut Vec<RoutedRequest>, now: Timestamp) -> Option<RoutedRequest> {
    let index = left.iter().position(|it| it.route.takes_a_call(now)).unwrap_or(0);
    (!left.is_empty()).then(|| left.remove(index))
}

impl RoutedRequest {
    /// `body` as a package holds it.
    pub fn sealed(&self, body: &str) -> String {
        without_credentials(body, &self.upstream.options)
    }
}

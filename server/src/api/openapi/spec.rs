//! What is known of a route besides its handler.

use axum::http::Method;
use domain::access::Permission;

use super::operation::Operation;

#[derive(Debug, Clone, Copy, PartialEq, Eq, derive_more::From)]
pub enum Access {
    Public,
    Needs(Permission),
}

#[derive(Debug, Clone)]
pub struct RouteSpec {
    pub method: Method,
    pub path: String,
    pub access: Access,
    /// None for a page of the console.
    pub described: Option<Described>,
}

/// What the document says of one route.
#[derive(Debug, Clone)]
pub struct Described {
    pub tag: &'static str,
    pub summary: &'static str,
    /// The signature's part, and then any that the route adds.
    pub parts: Vec<fn(&mut Operation<'_>)>,
}

//! The OpenAPI document. Each operation is read off its handler's signature, so the two cannot differ.

mod document;
mod operation;
mod signature;

pub use document::ApiDocument;
pub use operation::Operation;
pub use signature::{Input, Output, Signature};

/// What the document says of one route.
#[derive(Debug, Clone)]
pub struct Described {
    pub tag: &'static str,
    pub summary: &'static str,
    /// The signature's part, and then any that the route adds.
    pub parts: Vec<fn(&mut Operation<'_>)>,
}

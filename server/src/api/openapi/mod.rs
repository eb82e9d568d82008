//! The OpenAPI document. Each operation is read off its handler's signature, so the two cannot differ.

mod document;
mod operation;
mod signature;
mod spec;

pub use document::ApiDocument;
pub use operation::Operation;
pub use signature::{Input, Signature};
pub use spec::{Access, Described, RouteSpec};

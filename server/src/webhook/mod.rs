//! Standard Webhooks. A notice is queued with the change that it tells of, and sent afterwards.

mod endpoint;
pub(crate) mod routes;
mod sender;
mod service;
mod store;

pub use endpoint::EndpointSummary;
pub(crate) use endpoint::Endpoints;
pub use service::{DeliveryPage, DeliveryQuery};

//! All of promptgate's I/O but the workspace's files: the database, providers and HTTP.
//!
//! The layers, lowest first: `platform`, `store`, `shared`, `gateway`, `features`, `shipping`, `api`,
//! `node`.
//! Each imports only those before it. Console and API call the same features.

pub mod api;
pub mod features;
pub mod gateway;
mod node;
pub mod platform;
pub mod shared;
pub mod shipping;
pub mod store;
#[cfg(feature = "testing")]
pub mod testing;

pub use node::Node;
pub use platform::settings::Settings;
pub use platform::{Clock, Error, Result, random_secret};

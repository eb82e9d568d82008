//! All of promptgate's I/O: the database, the workspace's files, providers and HTTP.
//!
//! Each feature has a `store` (SQL), a `service` (methods on [`Services`] that load, ask the
//! domain and save) and `routes` (HTTP). Console and API call the same services.

pub mod access;
pub mod admin;
pub mod authoring;
pub mod bundle;
pub mod evaluation;
pub mod evidence;
pub mod http;
pub mod inspection;
pub mod openapi;
pub mod release;
pub mod rollout;
pub mod runtime;
pub mod settings;
pub mod store;
pub mod telemetry;
#[cfg(feature = "testing")]
pub mod testing;
pub mod webhook;
pub mod workspace;

mod clock;
mod error;
mod key_file;
mod langfuse;
mod provider;
mod random;
mod services;

pub use clock::Clock;
pub use error::{Error, Result};
pub use random::random_secret;
pub use services::Services;
pub use settings::Settings;

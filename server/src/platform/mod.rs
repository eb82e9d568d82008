//! What every layer stands on: settings, the clock, the key, errors, HTTP bodies and the job runner.

mod clock;
mod error;
pub mod http;
mod lists;
pub mod private;
mod random;
mod runner;
mod secret;
pub mod settings;

pub use clock::Clock;
pub use error::{Error, Result};
pub(crate) use lists::{check_period, page_size, paged};
pub use random::random_secret;
pub(crate) use random::request_key;
pub(crate) use runner::{Job, Runner};
pub(crate) use secret::Secret;
pub use settings::Settings;

//! What every layer stands on: settings, the clock, the keys, errors, HTTP bodies and the job runner.

mod cipher;
mod clock;
mod encryption;
mod error;
pub mod http;
mod keyring;
mod lists;
mod memory;
pub mod private;
mod random;
mod runner;

pub mod settings;

pub use clock::Clock;
pub(crate) use encryption::{ENCRYPTED, is_encrypted};
pub use error::{Error, Result};
pub(crate) use keyring::{Keyring, key_file_fault};
pub(crate) use lists::{check_period, page_size, paged};
pub(crate) use memory::{MemoryBudget, MemoryPart, Reservation, work_bytes};
pub use random::random_secret;
pub(crate) use random::request_key;
pub(crate) use runner::{Job, Runner};
pub use settings::Settings;

//! One SQL text for SQLite and Postgres. The features keep their own queries in `store.rs` files.

mod backup;
mod database;
mod lease;
pub(crate) mod meta;
mod query;

pub use backup::{Backup, back_up};
pub use database::Database;
pub(crate) use database::Tx;
pub(crate) use lease::Lease;
pub(crate) use query::{Query, from_body, parsed, sql, to_body};

//! The only components that run in the browser. Each adds comfort to a page that works without it.

mod copy;
mod waiting;

#[cfg(feature = "ssr")]
pub use {
    copy::CopyButton,
    waiting::{CountWaiting, WaitingCount},
};

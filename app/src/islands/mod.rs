//! The only components that run in the browser. Each adds comfort to a page that works without it.

mod browser;
mod copy;
mod live_form;
mod refresh;
mod shortcuts;
mod times;
mod unsaved;
mod waiting;

#[cfg(feature = "ssr")]
pub use {
    copy::CopyButton,
    live_form::{AsYouType, RunButton},
    refresh::KeepFresh,
    shortcuts::Shortcuts,
    times::LocalTimes,
    waiting::{CountWaiting, WaitingCount},
};

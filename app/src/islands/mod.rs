//! The components that run in the browser. Each adds comfort to a page that works without it.
//! They hold no words: the server hands those in, in the page's language.

mod browser;
mod copy;
mod live_form;
mod run;
mod shortcuts;
mod unsaved;
mod waiting;

#[cfg(feature = "ssr")]
pub use {
    copy::ClipboardButton,
    live_form::AsYouType,
    run::RunButton,
    shortcuts::Shortcuts,
    waiting::{CountWaiting, WaitingCount},
};

//! Bundles: frozen, hashed versions of everything that decides what a model receives.

mod checked;
mod content;
mod descriptor;
mod diff;
mod element;
mod freeze;
mod golden;
mod manifest;
mod pins;
mod runnable;
mod upload;
mod words;

pub use content::{Content, FORMAT, ModelSpec, RENDERER};
pub use descriptor::Descriptor;
pub use diff::{BundleDiff, ElementDiff, Side, diff};
pub use element::{Element, ElementId, ElementState};
pub use freeze::{Draft, FreezeNote, Library};
pub use manifest::{GoldenInputs, Manifest, sort_by_descent};
pub use runnable::Bundle;
pub use upload::{Push, PushOutcome, PushReport, PushedBundle, PushedSuite, Registered, Upload};
pub use words::{Run, TextChange, word_diff};

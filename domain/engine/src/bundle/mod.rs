//! Bundles: frozen, hashed versions of everything that decides what a model receives.

mod checked;
mod content;
mod diff;
mod element;
mod manifest;
mod pins;
mod runnable;
mod upload;
mod words;

pub use content::{BundleFiles, FORMAT, ModelSpec, RENDERER};
pub(crate) use content::{
    ChecksPart, GOLDEN_FILE, Lines, OutputPart, SystemPart, UserPart, VerifierPart, VocabularyPart,
};
pub use diff::{BundleDiff, ElementDiff, Side, diff};
pub use element::{Element, ElementId, ElementState};
pub(crate) use manifest::{ANY_VERSION, bundle_hash};
pub use manifest::{GoldenInputs, Manifest, sort_by_descent};
pub(crate) use pins::section_pin;
pub use runnable::Bundle;
pub use upload::{Registered, Upload};
pub use words::{Run, TextChange, all_words, word_diff};

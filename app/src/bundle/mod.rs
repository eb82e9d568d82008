//! What a bundle holds.

mod manifest;

pub use manifest::ManifestCard;

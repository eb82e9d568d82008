//! What the rules tell people, in each language that the console speaks. The words are in `locales/`.

mod catalog;
mod phrase;

pub use catalog::{Catalog, Language};
pub(crate) use phrase::phrase;
pub use phrase::{Phrase, ToPhrase};

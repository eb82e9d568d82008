//! The pins of one prompt. A section has the same pin in its file and in any bundle made from it.

use crate::prompt::Pin;
use crate::{Digest, PromptKey, ShortHash};

pub(crate) fn section_pin(key: &PromptKey, section: &str, text: &str) -> (String, ShortHash) {
    (Pin::name(&[key.as_str(), section]), Digest::of(text).short())
}

//! Names that are safe in a path, a URL, a header and a database by construction.

use std::fmt;
use std::str::FromStr;
use std::sync::{Arc, LazyLock};

use regex::Regex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::text::{excerpt, fixed_pattern};

/// Leaves room for an extension within the 255 bytes that file systems allow.
const MAX_BYTES: usize = 240;

static SEGMENT: LazyLock<Regex> = LazyLock::new(|| fixed_pattern(r"^[\p{L}\p{M}\p{N}._-]+$"));

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{text:?} is not a valid {kind}: use up to {MAX_BYTES} bytes of {allowed}")]
pub struct InvalidName {
    text: String,
    kind: &'static str,
    allowed: &'static str,
}

fn is_segment(text: &str) -> bool {
    let is_plain = text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-".contains(&byte));
    (is_plain || SEGMENT.is_match(text)) && text.bytes().any(|byte| byte != b'.')
}

macro_rules! name {
    ($(#[$doc:meta])* $type:ident, $kind:literal, $allowed:literal, $accept:expr) => {
        $(#[$doc])*
        #[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
        #[serde(try_from = "String")]
        pub struct $type(Arc<str>);

        impl $type {
            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl FromStr for $type {
            type Err = InvalidName;

            fn from_str(text: &str) -> Result<Self, InvalidName> {
                let accept: fn(&str) -> Option<Arc<str>> = $accept;
                let name = if text.len() <= MAX_BYTES { accept(text) } else { None };
                name.map(Self).ok_or_else(|| InvalidName {
                    text: excerpt(text, 60),
                    kind: $kind,
                    allowed: $allowed,
                })
            }
        }

        impl TryFrom<String> for $type {
            type Error = InvalidName;

            fn try_from(text: String) -> Result<Self, InvalidName> {
                text.parse()
            }
        }

        impl fmt::Display for $type {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(&self.0)
            }
        }

        impl fmt::Debug for $type {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(f)
            }
        }
    };
}

name!(
    /// Names a prompt, and is its path below `prompts/`.
    PromptKey,
    "prompt key",
    "letters, digits, `.`, `-` and `_`, with `/` between folders",
    |text| text.split('/').all(is_segment).then(|| text.into())
);

name!(
    /// Names one frozen bundle of a prompt, for good.
    Version,
    "version",
    "letters, digits, `.`, `-` and `_`",
    |text| is_segment(text).then(|| text.into())
);

name!(
    /// A file that a prompt names, at or below the prompt's own folder.
    FileName,
    "file name",
    "letters, digits, `.`, `-` and `_`, in or below the prompt's folder",
    |text| {
        let text = text.strip_prefix("./").unwrap_or(text);
        text.split('/').all(is_segment).then(|| text.into())
    }
);

name!(
    /// An environment or tenant with releases of its own. Blank means the global scope.
    Scope,
    "registry scope",
    "letters, digits, `.`, `-`, `_` and `:`",
    |text| match text.trim() {
        text if text.is_empty() || text.eq_ignore_ascii_case(GLOBAL) => Some(Scope::global().0),
        text => text.split(':').all(is_segment).then(|| text.into()),
    }
);

name!(
    /// An account. Kept in lower case, so that one person cannot be two by spelling.
    UserName,
    "user name",
    "letters, digits, `.`, `-`, `_` and `@`",
    |text| text.trim().split('@').all(is_segment).then(|| text.trim().to_lowercase().into())
);

const GLOBAL: &str = "PLATFORM_GLOBAL";

impl Scope {
    pub fn global() -> Self {
        static SCOPE: LazyLock<Scope> = LazyLock::new(|| Scope(GLOBAL.into()));
        SCOPE.clone()
    }

    pub fn is_global(&self) -> bool {
        self.as_str() == GLOBAL
    }
}

impl Default for Scope {
    fn default() -> Self {
        Self::global()
    }
}

impl Version {
    /// The N of a `vN`.
    pub fn number(&self) -> Option<u32> {
        self.as_str().strip_prefix(['v', 'V'])?.parse().ok()
    }

    /// The `vN` after the highest that is taken. Any other name counts as the first.
    pub fn next_after<'a>(taken: impl IntoIterator<Item = &'a Self>) -> Result<Self, InvalidName> {
        let highest = taken.into_iter().map(|it| it.number().unwrap_or(1)).max().unwrap_or(0);
        format!("v{}", u64::from(highest) + 1).parse()
    }
}

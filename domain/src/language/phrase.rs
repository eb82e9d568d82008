use std::borrow::Borrow;
use std::fmt::Display;
use std::ops::Deref;
use std::sync::LazyLock;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Catalog, Language};

static CATALOG: LazyLock<Catalog> = LazyLock::new(|| {
    Catalog::new([include_str!("../../locales/en.ftl"), include_str!("../../locales/ko.ftl")])
});

// It is compared, stored and sent as its English, so no record depends on who was looking.
#[derive(Debug, Clone, Default, derive_more::Display, Serialize, Deserialize, JsonSchema)]
#[serde(from = "String", into = "String")]
#[schemars(inline)]
#[display("{english}")]
pub struct Phrase {
    english: String,
    wording: Wording,
}

#[derive(Debug, Clone, Default)]
enum Wording {
    /// A name, a number, or text that was read back from a record.
    #[default]
    Verbatim,
    Message(&'static str, Vec<(&'static str, Phrase)>),
    List(Vec<Phrase>, &'static str),
}

/// A message of the catalog. Each value is `name = value`, or a variable of that name.
macro_rules! phrase {
    ($id:literal $(, $name:ident $(= $value:expr)?)* $(,)?) => {{
        #[allow(unused_imports, reason = "a message may have no value that needs it")]
        use $crate::language::ToPhrase as _;
        $crate::language::Phrase::message(
            $id,
            vec![$((stringify!($name), phrase!(@value $name $($value)?).to_phrase())),*],
        )
    }};
    (@value $name:ident) => { $name };
    (@value $name:ident $value:expr) => { $value };
}
pub(crate) use phrase;

/// Makes any value a verbatim part of a message.
pub trait ToPhrase {
    fn to_phrase(&self) -> Phrase;
}

impl<T: Display + ?Sized> ToPhrase for T {
    fn to_phrase(&self) -> Phrase {
        self.to_string().into()
    }
}

impl Phrase {
    pub(crate) fn message(id: &'static str, values: Vec<(&'static str, Self)>) -> Self {
        Self::of(Wording::Message(id, values))
    }

    /// Empty parts are left out.
    pub fn list(parts: impl IntoIterator<Item = Self>, separator: &'static str) -> Self {
        let parts = parts.into_iter().filter(|part| !part.is_empty());
        Self::of(Wording::List(parts.collect(), separator))
    }

    fn of(wording: Wording) -> Self {
        Self { english: wording.say(Language::English).unwrap_or_default(), wording }
    }

    /// It goes before [`ToPhrase`]'s, so that a phrase within a message is translated with it.
    pub fn to_phrase(&self) -> Self {
        self.clone()
    }

    pub fn say(&self, language: Language) -> String {
        let translated = (language != Language::English).then(|| self.wording.say(language));
        translated.flatten().unwrap_or_else(|| self.english.clone())
    }

    pub fn as_str(&self) -> &str {
        &self.english
    }
}

impl Wording {
    fn say(&self, language: Language) -> Option<String> {
        match self {
            Self::Verbatim => None,
            Self::Message(id, values) => {
                let values = values.iter().map(|(name, value)| (*name, value.say(language)));
                Some(CATALOG.format(language, id, &values.collect::<Vec<_>>()))
            }
            Self::List(parts, separator) => Some(
                parts.iter().map(|part| part.say(language)).collect::<Vec<_>>().join(separator),
            ),
        }
    }
}

impl From<String> for Phrase {
    fn from(english: String) -> Self {
        Self { english, wording: Wording::Verbatim }
    }
}

impl From<&str> for Phrase {
    fn from(english: &str) -> Self {
        english.to_owned().into()
    }
}

impl From<Phrase> for String {
    fn from(phrase: Phrase) -> Self {
        phrase.english
    }
}

impl Deref for Phrase {
    type Target = str;

    fn deref(&self) -> &str {
        &self.english
    }
}

impl Borrow<str> for Phrase {
    fn borrow(&self) -> &str {
        self
    }
}

impl AsRef<str> for Phrase {
    fn as_ref(&self) -> &str {
        self
    }
}

impl<T: AsRef<str> + ?Sized> PartialEq<T> for Phrase {
    fn eq(&self, other: &T) -> bool {
        self.english == other.as_ref()
    }
}

impl Eq for Phrase {}

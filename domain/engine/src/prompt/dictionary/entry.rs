//! One line of a dictionary: where its value comes from, and what stands there without one.

use std::num::NonZeroUsize;

use regex::Regex;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;
use strum::{Display, EnumString, IntoStaticStr, VariantArray};

use crate::prompt::Expression;
use crate::{InputError, Object};

// `remote` makes the derived code plain functions, so that an error can be given the entry's name.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(remote = "Self", default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct DictionaryEntry {
    pub name: String,
    /// For people. It is not drawn.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub meaning: Option<String>,
    /// A dotted path into the variables.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expression: Option<Expression>,
    /// This is the line that names whatever is not known.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub unknowns: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pattern: Option<Pattern>,
    pub missing: Missing,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub missing_text: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub grade: Option<FactGrade>,
    pub priority: Priority,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub list: Option<List>,
    /// Where untrusted text is cut.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_chars: Option<NonZeroUsize>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Missing {
    /// The line reads `missing-text`.
    RenderedValue,
    LineOmitted,
    /// It is named as not integrated.
    #[default]
    UnknownBlock,
    BlockOmitted,
    /// It should have been there, so it is named as unavailable now.
    AlwaysPresent,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Display, IntoStaticStr, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum FactGrade {
    Host,
    Learned,
    Computed,
    Inferred,
    /// Drawn in quotes.
    Untrusted,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Priority {
    /// Never trimmed, and carries a fact id.
    #[default]
    Required,
    HighValue,
    Supporting,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Display, EnumString, VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum UnknownKind {
    NotIntegrated,
    UnavailableNow,
    /// The request gave something that does not fit the entry.
    Invalid,
    BudgetTrimmed,
}

/// Draws each item on a numbered line of its own.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct List {
    pub cap: NonZeroUsize,
    /// With these, each item is a record.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub fields: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub order: Vec<Order>,
    /// The entry whose first number is how many items are drawn.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub counted_by: Option<String>,
}

/// Records with the latest or largest `field` go first or, with `same-as`, those that equal it.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Order {
    pub field: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub same_as: Option<String>,
}

/// A regular expression that a whole value must match.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Pattern {
    pub source: String,
    whole: Regex,
}

impl DictionaryEntry {
    pub(super) fn of_unknowns(name: &str) -> Self {
        Self { name: name.to_owned(), unknowns: true, ..Self::default() }
    }

    pub fn accepts(&self, value: &str) -> bool {
        self.pattern.as_ref().is_none_or(|pattern| pattern.whole.is_match(value))
    }

    pub fn is_untrusted(&self) -> bool {
        self.grade == Some(FactGrade::Untrusted)
    }

    /// Empty unless this is a list of records.
    pub fn fields(&self) -> &[String] {
        self.list.as_ref().map_or(&[], |list| &list.fields)
    }

    pub(super) fn paths(&self) -> impl Iterator<Item = &str> {
        let orders = self.list.iter().flat_map(|list| &list.order);
        self.source.as_deref().into_iter().chain(orders.filter_map(|o| o.same_as.as_deref()))
    }

    fn fault(&self) -> Option<&'static str> {
        let is_word = |name: &str| {
            name.starts_with(char::is_alphabetic)
                && name.chars().all(|c| c.is_alphanumeric() || c == '_')
        };
        let is_path = |path: &str| {
            path.split('.').all(|step| !step.trim().is_empty() && !step.contains(['[', ']']))
        };
        let is_line = |text: &String| {
            !text.trim().is_empty() && !text.contains(|c: char| c.is_control() || c == '\\')
        };
        let origins = [self.source.is_some(), self.expression.is_some(), self.unknowns];
        let list = self.list.as_ref();
        Some(if !is_word(&self.name) {
            "a `name` starts with a letter, and takes letters, digits and `_`"
        } else if origins.into_iter().filter(|&given| given).count() != 1 {
            "give exactly one of `source`, `expression` and `unknowns`"
        } else if !self.paths().all(is_path) {
            "a path is names joined by dots, such as `order.total`; an index takes an `expression`"
        } else if (self.missing == Missing::RenderedValue) != self.missing_text.is_some() {
            "`missing: rendered-value` and `missing-text` go together"
        } else if !self.missing_text.iter().all(is_line) {
            "`missing-text` must be one line, without a backslash"
        } else if self.max_chars.is_some() && !self.is_untrusted() {
            "only untrusted text can be cut by `max-chars`"
        } else if list.is_some() && self.name.ends_with(|c: char| c.is_ascii_digit()) {
            "a list's lines are numbered, so its name cannot end in a digit"
        } else if list.is_some() && (self.missing_text.is_some() || self.unknowns) {
            "a list cannot have `missing-text` or `unknowns`"
        } else if !self.fields().iter().all(|field| is_word(field)) {
            "a field's name starts with a letter, and takes letters, digits and `_`"
        } else if !self.fields().is_empty() && self.is_untrusted() {
            "untrusted text cannot have `fields`"
        } else if list.is_some_and(|it| it.order.iter().any(|by| !it.fields.contains(&by.field))) {
            "`order` can only name one of the `fields`"
        } else {
            return None;
        })
    }
}

impl Serialize for DictionaryEntry {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Self::serialize(self, serializer)
    }
}

impl<'de> Deserialize<'de> for DictionaryEntry {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let fields = Value::Object(Object::deserialize(deserializer)?);
        let entry = Self::deserialize(&fields).map_err(|error| error.to_string());
        let sound = entry.and_then(|entry| entry.fault().map_or(Ok(entry), |f| Err(f.into())));
        let name = fields["name"].as_str().unwrap_or("without a name");
        sound.map_err(|cause| serde::de::Error::custom(format!("entry `{name}`: {cause}")))
    }
}

impl TryFrom<String> for Pattern {
    type Error = InputError;

    fn try_from(source: String) -> Result<Self, InputError> {
        // Alone first: `a)|(b` would compile inside the brackets, and undo the anchors.
        let whole = Regex::new(&source).and_then(|_| Regex::new(&format!(r"\A(?:{source})\z")));
        let whole = whole.map_err(|error| {
            let cause = error.to_string();
            InputError::new(format!("`pattern`: {}", cause.lines().last().unwrap_or_default()))
        })?;
        Ok(Self { source, whole })
    }
}

impl From<Pattern> for String {
    fn from(pattern: Pattern) -> String {
        pattern.source
    }
}

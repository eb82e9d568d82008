//! Reading what people wrote, with errors that point at the place.

mod digits;
mod hazards;

use std::fmt;

use serde::de::{DeserializeOwned, Visitor};
use serde::{Deserialize, Deserializer};
use serde_saphyr::{Error as YamlError, MessageFormatter as _, UserMessageFormatter};

use crate::text::{as_authored, excerpt, head, quoted_list};

pub use digits::loses_digits;
pub(crate) use hazards::refuse_more_values;
pub use hazards::{JsonShape, built_bytes, count_values, from_embedded_json, holds_more_values};

/// A fault in a file or a request. Displays as `file:line:column: message`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct InputError {
    pub file: Option<String>,
    pub line: Option<usize>,
    pub column: Option<usize>,
    pub message: String,
}

impl InputError {
    pub fn new(message: impl fmt::Display) -> Self {
        Self { file: None, line: None, column: None, message: message.to_string() }
    }

    pub fn at(self, (line, column): (usize, usize)) -> Self {
        Self { line: Some(line), column: Some(column), ..self }
    }

    pub fn on_line(self, line: usize) -> Self {
        Self { line: Some(line), ..self }
    }

    /// Names the file, unless the fault was already traced to one.
    pub fn in_file(self, file: impl fmt::Display) -> Self {
        Self { file: self.file.or_else(|| Some(file.to_string())), ..self }
    }

    /// Moves a position within a passage to where that passage starts in its file.
    pub fn within(self, (first_line, first_column): (usize, usize)) -> Self {
        let line = self.line.unwrap_or(1);
        let indent = if line == 1 { first_column - 1 } else { 0 };
        let column = self.column.map(|column| column + indent);
        Self { line: Some(first_line + line - 1), column, ..self }
    }
}

impl fmt::Display for InputError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.file, self.line, self.column) {
            (Some(file), Some(line), Some(column)) => write!(f, "{file}:{line}:{column}: "),
            (Some(file), Some(line), None) => write!(f, "{file}:{line}: "),
            (Some(file), None, _) => write!(f, "{file}: "),
            (None, Some(line), Some(column)) => write!(f, "line {line}, column {column}: "),
            (None, Some(line), None) => write!(f, "line {line}: "),
            (None, None, _) => Ok(()),
        }?;
        f.write_str(&self.message)
    }
}

impl std::error::Error for InputError {}

pub fn to_yaml(value: &impl serde::Serialize) -> Result<String, InputError> {
    serde_saphyr::to_string(value).map_err(InputError::new)
}

pub fn from_yaml<T: DeserializeOwned>(text: &str) -> Result<T, InputError> {
    digits::refuse_in_yaml(text, || parse_yaml(text).unwrap_or_default())?;
    parse_yaml(text)
}

fn parse_yaml<T: DeserializeOwned>(text: &str) -> Result<T, InputError> {
    // Strict, or a schema's `enum: [yes, no]` would turn into booleans, and `01234` lose its zero.
    let options = serde_saphyr::options! { strict_booleans: true, leading_zero_numbers_as_strings: true, with_snippet: false };
    let text = as_authored(text);
    serde_saphyr::from_str_with_options(&text, options).map_err(|error| {
        let message = UserMessageFormatter.format_message(&error);
        let Some(at) = error.location() else { return InputError::new(message) };
        let (line, column) = (at.line() as usize, at.column() as usize);
        let source = text.lines().nth(line.saturating_sub(1)).unwrap_or_default();
        let onwards = &source[head(source, column.saturating_sub(1)).len()..];
        let plainer = plainer_cause(error.original_error(), onwards);
        let cause = plainer.unwrap_or_else(|| message.into_owned());
        InputError::new(cause + no_break_hint(&text, line)).at((line, column))
    })
}

/// A pasted no-break space after a key is invisible, and may fail only on the next line.
fn no_break_hint(text: &str, line: usize) -> &'static str {
    let mut nearby = text.lines().take(line).skip(line.saturating_sub(2));
    if nearby.any(|source| source.contains(":\u{a0}")) {
        "; a no-break space follows a colon on this line or the one above, so type a plain one"
    } else {
        ""
    }
}

/// For the faults that the parser words in Rust's terms. `source` starts where the fault does.
fn plainer_cause(error: &YamlError, source: &str) -> Option<String> {
    let wanted = match error {
        YamlError::SerdeUnknownVariant { variant, expected, .. }
            if matches!(variant.as_str(), "" | "~") =>
        {
            let choices = quoted_list(expected);
            return Some(format!("the value is empty; write one of {choices}, or remove the key"));
        }
        YamlError::InvalidScalar { ty: "boolean", .. } => "true or false",
        YamlError::InvalidScalar { ty: "floating point", .. } => "a number",
        YamlError::InvalidScalar { ty, .. } if ty.starts_with(['u', 'i']) => {
            "a whole number that is in range"
        }
        _ => return None,
    };
    let advice = if source.starts_with(['"', '\'']) { "; remove the quotes" } else { "" };
    Some(format!("expected {wanted}{advice}"))
}

/// Reads JSON. An error names the field as well as the position.
pub fn from_json<T: DeserializeOwned>(text: &str) -> Result<T, InputError> {
    let read = from_json_rounding(text)?;
    digits::refuse_in_json(text).map(|()| read)
}

/// As [`from_json`], but for a provider's answer, where a number with too many digits is no fault.
pub fn from_json_rounding<T: DeserializeOwned>(text: &str) -> Result<T, InputError> {
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    hazards::refuse_reserved_key(text)?;
    // Tracking the path costs an allocation per key, so only a failed read is repeated with it.
    serde_json::from_str(text).map_err(|error| {
        let reader = &mut serde_json::Deserializer::from_str(text);
        let path = serde_path_to_error::deserialize::<_, T>(reader).err().map(|e| e.path().clone());
        let whole = error.to_string();
        let cause = whole.rsplit_once(" at line ").map_or(whole.as_str(), |(cause, _)| cause);
        let field = path.filter(|_| error.is_data());
        describe(field.as_ref(), cause).at((error.line().max(1), error.column().max(1)))
    })
}

/// Reads an object with a visitor of one's own. None unless that and [`from_json`] both take it.
pub(crate) fn visit_json<'a, V: Visitor<'a>>(text: &'a str, visitor: V) -> Option<V::Value> {
    hazards::refuse_reserved_key(text).ok()?;
    let mut reader = serde_json::Deserializer::from_str(text);
    let read = reader.deserialize_map(visitor).ok()?;
    (reader.end().is_ok() && !loses_digits(text)).then_some(read)
}

/// Reads a typed value from any other source, such as parsed JSON or a query string.
pub fn from_fields<'de, T, D>(fields: D) -> Result<T, InputError>
where
    T: Deserialize<'de>,
    D: Deserializer<'de>,
{
    serde_path_to_error::deserialize(fields)
        .map_err(|error| describe(Some(error.path()), &error.inner().to_string()))
}

/// As [`from_fields`], but faster: only a failed read is repeated to find the field.
pub fn from_borrowed<'de, T, D>(fields: D) -> Result<T, InputError>
where
    T: Deserialize<'de>,
    D: Deserializer<'de> + Clone,
{
    T::deserialize(fields.clone()).or_else(|_| from_fields(fields))
}

fn describe(field: Option<&serde_path_to_error::Path>, cause: &str) -> InputError {
    // serde quotes the offending value, which may be megabytes long.
    let cause = excerpt(cause, 400);
    match field.filter(|path| path.iter().next().is_some()) {
        Some(path) => InputError::new(format!("{}: {cause}", excerpt(&path.to_string(), 200))),
        None => InputError::new(cause),
    }
}

/// Reads JSON Lines of objects, passing over blank ones. Each comes with its line number.
pub fn from_json_lines<T: DeserializeOwned>(text: &str) -> Result<Vec<(usize, T)>, InputError> {
    let read = |line: &str| match line.trim() {
        "{" => Err(InputError::new("this object spans lines; JSON Lines has one on each line")),
        array if array.starts_with('[') => Err(InputError::new(
            "this is a JSON array; JSON Lines has one object on each line, \
             with no brackets around them and no commas between them",
        )),
        other if other.starts_with(['#', '/', '`']) => {
            Err(InputError::new("JSON Lines has no comments or code fences; remove this line"))
        }
        _ => from_json(line),
    };
    (1..)
        .zip(as_authored(text).lines())
        .filter(|(_, line)| !line.trim().is_empty())
        .map(|(number, line)| Ok((number, read(line).map_err(|e| e.on_line(number))?)))
        .collect()
}

/// For `#[serde(deserialize_with)]`: clients often send `null` for a field that they leave out.
pub fn null_as_default<'de, T, D>(deserializer: D) -> Result<T, D::Error>
where
    T: Deserialize<'de> + Default,
    D: Deserializer<'de>,
{
    Ok(Option::deserialize(deserializer)?.unwrap_or_default())
}

/// For `#[serde(deserialize_with)]`: an empty form field or query parameter was not given.
pub fn blank_as_none<'de, T, D>(deserializer: D) -> Result<Option<T>, D::Error>
where
    T: std::str::FromStr<Err: fmt::Display>,
    D: Deserializer<'de>,
{
    let text = Option::<String>::deserialize(deserializer)?.unwrap_or_default();
    let given = Some(text.trim()).filter(|text| !text.is_empty());
    given.map(str::parse).transpose().map_err(serde::de::Error::custom)
}

/// A JSON object that keeps its key order, because the order changes what a model writes.
pub type Object = serde_json::Map<String, serde_json::Value>;

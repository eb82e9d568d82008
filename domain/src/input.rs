//! Reading what people wrote, with errors that point at the place.

use std::fmt;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};
use serde_saphyr::{MessageFormatter as _, UserMessageFormatter};

use crate::text::{as_authored, excerpt};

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

pub fn from_yaml<T: DeserializeOwned>(text: &str) -> Result<T, InputError> {
    // Strict, or a schema's `enum: [yes, no]` would turn into booleans.
    let options = serde_saphyr::options! { strict_booleans: true, with_snippet: false };
    serde_saphyr::from_str_with_options(&as_authored(text), options).map_err(|error| {
        let fault = InputError::new(UserMessageFormatter.format_message(&error));
        match error.location() {
            Some(at) => fault.at((at.line() as usize, at.column() as usize)),
            None => fault,
        }
    })
}

/// Reads JSON. An error names the field as well as the position.
pub fn from_json<T: DeserializeOwned>(text: &str) -> Result<T, InputError> {
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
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

/// Reads a typed value from any other source, such as parsed JSON or a query string.
pub fn from_fields<'de, T, D>(fields: D) -> Result<T, InputError>
where
    T: Deserialize<'de>,
    D: Deserializer<'de>,
{
    serde_path_to_error::deserialize(fields)
        .map_err(|error| describe(Some(error.path()), &error.inner().to_string()))
}

fn describe(field: Option<&serde_path_to_error::Path>, cause: &str) -> InputError {
    // serde quotes the offending value, which may be megabytes long.
    let cause = excerpt(cause, 400);
    match field.filter(|path| path.iter().next().is_some()) {
        Some(path) => InputError::new(format!("{}: {cause}", excerpt(&path.to_string(), 200))),
        None => InputError::new(cause),
    }
}

/// Reads JSON Lines, passing over blank ones. Each value comes with its line number.
pub fn from_json_lines<T: DeserializeOwned>(text: &str) -> Result<Vec<(usize, T)>, InputError> {
    (1..)
        .zip(as_authored(text).lines())
        .filter(|(_, line)| !line.trim().is_empty())
        .map(|(number, line)| Ok((number, from_json(line).map_err(|e| e.on_line(number))?)))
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

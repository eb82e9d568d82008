//! Axes: data that a workspace's templates share, such as scoring rubrics.

use serde_json::{Number, Value};

use super::template::names;
use super::{CACHE_BOUNDARY, Pin, Section, Syntax, Template};
use crate::input::from_yaml;
use crate::text::{excerpt, position};
use crate::{Digest, InputError, Object};

/// Where a workspace keeps them.
pub const AXES_FILE: &str = "prompts/axes.yaml";

/// The name under which templates find them.
pub(crate) const AXES: &str = "axes";

/// A parsed axes file: any mapping.
#[derive(Debug, Clone, Default)]
pub struct Axes(pub Object);

impl Axes {
    pub fn parse(text: &str) -> Result<Self, InputError> {
        let axes = from_yaml::<Option<Object>>(text)?.unwrap_or_default();
        if axes.values().any(|value| value.to_string().contains(CACHE_BOUNDARY)) {
            return Err(InputError::new("the cache boundary may only stand in a SYSTEM section"));
        }
        Ok(Self(axes))
    }

    /// Warns of what a section reads of the axes and will not find. A name that a request
    /// chooses cannot be known here.
    pub(crate) fn missed_by(
        section: &Section,
        syntax: Syntax,
        axes: Option<&Object>,
    ) -> Vec<InputError> {
        let template = Template::compile(syntax, &section.text, &Object::new()).ok();
        if !template.is_some_and(|it| it.required_variables().any(|name| name == AXES)) {
            return Vec::new();
        }
        let Some(axes) = axes else {
            let message =
                format!("there is no {AXES_FILE}, so every request must give `{AXES}` itself");
            return vec![InputError::new(message).on_line(section.start.0)];
        };
        let (axes, (read, guarded)) =
            (Value::Object(axes.clone()), names::fields(&section.text, AXES));
        let missing = |(path, offset): (Vec<String>, usize)| {
            let is_absent = |part: &&[String]| {
                part.iter().try_fold(&axes, |value, name| value.get(name)).is_none()
            };
            let absent = (1..=path.len()).map(|length| &path[..length]).find(is_absent)?;
            let message = format!("{AXES_FILE} has no `{}`", excerpt(&absent.join("."), 100));
            let warning = InputError::new(message).at(position(&section.text, offset));
            (!guarded.contains(absent)).then(|| warning.within(section.start))
        };
        read.into_iter().filter_map(missing).collect()
    }

    /// One for each top-level key, with the name and the hash that GEODE gives it.
    pub fn pins(&self) -> impl Iterator<Item = Pin> {
        self.0.iter().map(|(key, value)| Pin {
            name: Pin::name(&[key]),
            hash: Digest::of(python_json(value)).short(),
            file: AXES_FILE.to_owned(),
            part: format!("key `{key}`"),
        })
    }
}

/// What Python's `json.dumps(value, sort_keys=True)` writes.
fn python_json(value: &Value) -> String {
    match value {
        Value::Array(items) => {
            format!("[{}]", items.iter().map(python_json).collect::<Vec<_>>().join(", "))
        }
        Value::Object(entries) => {
            let mut entries: Vec<_> = entries.iter().collect();
            entries.sort_by_key(|(key, _)| *key);
            let entry = |(key, value): (&String, &Value)| {
                format!("{}: {}", ascii_string(key), python_json(value))
            };
            format!("{{{}}}", entries.into_iter().map(entry).collect::<Vec<_>>().join(", "))
        }
        Value::String(text) => ascii_string(text),
        Value::Number(number) => python_number(number),
        Value::Null | Value::Bool(_) => value.to_string(),
    }
}

fn ascii_string(text: &str) -> String {
    let escape = |unit: u16| match u8::try_from(unit) {
        Ok(byte @ ..=b'~') => char::from(byte).to_string(),
        _ => format!("\\u{unit:04x}"),
    };
    Value::from(text).to_string().encode_utf16().map(escape).collect()
}

/// Rust turns to an exponent where Python does, but Python gives it a sign and two digits.
fn python_number(number: &Number) -> String {
    let Some(float) = number.as_f64().filter(|_| number.is_f64()) else {
        return number.to_string();
    };
    let text = format!("{float:?}");
    match text.split_once('e').map(|(digits, power)| (digits, power.parse::<i32>())) {
        Some((digits, Ok(power))) => format!("{digits}e{power:+03}"),
        _ => text,
    }
}

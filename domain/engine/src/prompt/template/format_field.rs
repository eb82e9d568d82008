//! What stands between the braces of Python's `str.format`: `name[key].field!r:spec`.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::format_spec::Spec;
use crate::prompt::{TemplateError, Use};
use crate::text::{excerpt, fixed_pattern, python_str};
use crate::{InputError, Object};

static FIELD: LazyLock<Regex> = LazyLock::new(|| {
    fixed_pattern(r"(?s)^([\p{L}_]\w*)((?:\.[\p{L}_]\w*|\[[^\]]+\])*)(?:!([sra]))?(?::(.*))?$")
});
static STEP: LazyLock<Regex> = LazyLock::new(|| fixed_pattern(r"\.(\w+)|\[([^\]]+)\]"));
/// A variable within a specification, as in `{name:>{width}}`.
static INNER: LazyLock<Regex> = LazyLock::new(|| fixed_pattern(r"\{([\p{L}_]\w*)\}"));
/// What Python's `repr` escapes, but for the space.
static UNPRINTABLE: LazyLock<Regex> = LazyLock::new(|| fixed_pattern(r"[\p{C}\p{Z}]"));

#[derive(Debug)]
pub(super) struct Field {
    name: String,
    path: Vec<String>,
    conversion: Option<char>,
    layout: FieldLayout,
}

#[derive(Debug)]
enum FieldLayout {
    Plain,
    Fixed(Spec),
    /// A specification with variables in it.
    Open(String),
}

impl Field {
    pub fn parse(inside: &str) -> Result<Self, InputError> {
        let fault = || {
            InputError::new(format!(
                "{{{}}} is not a placeholder: write {{name}}, or a format of Python's such as \
                 {{name:,.2f}}, and double a brace that is text",
                excerpt(inside, 40)
            ))
        };
        let parts = FIELD.captures(inside).ok_or_else(fault)?;
        let conversion = parts.get(3).and_then(|it| it.as_str().chars().next());
        let layout = match parts.get(4).map_or("", |spec| spec.as_str()) {
            "" => FieldLayout::Plain,
            spec if INNER.is_match(spec) => FieldLayout::Open(spec.to_owned()),
            spec => {
                let spec = Spec::parse(spec).filter(|it| conversion.is_none() || it.takes_text());
                FieldLayout::Fixed(spec.ok_or_else(fault)?)
            }
        };
        let path = STEP.captures_iter(&parts[2]).map(|step| step.extract::<1>().1[0].to_owned());
        Ok(Self { name: parts[1].to_owned(), path: path.collect(), conversion, layout })
    }

    pub fn is_plain(&self) -> bool {
        self.path.is_empty()
            && self.conversion.is_none()
            && matches!(self.layout, FieldLayout::Plain)
    }

    /// Each variable that it reads.
    pub fn uses(&self) -> Vec<(&str, Use)> {
        let own = match &self.layout {
            _ if self.path.first().is_some_and(|step| step.parse::<usize>().is_ok()) => Use::Items,
            _ if !self.path.is_empty() => Use::Structure,
            _ if self.conversion.is_some() => Use::Printed,
            FieldLayout::Plain => Use::Printed,
            FieldLayout::Fixed(spec) if !spec.takes_text() => Use::Number,
            FieldLayout::Fixed(spec) if !spec.takes_numbers() => Use::Text,
            FieldLayout::Fixed(_) | FieldLayout::Open(_) => Use::Any,
        };
        let mut uses = vec![(self.name.as_str(), own)];
        if let FieldLayout::Open(spec) = &self.layout {
            uses.extend(INNER.captures_iter(spec).map(|it| (it.extract::<1>().1[0], Use::Printed)));
        }
        uses
    }

    pub fn print<'v>(&self, variables: &'v Object) -> Result<Cow<'v, str>, TemplateError> {
        let fault = |what: String| {
            TemplateError::Failed(InputError::new(format!("`{}` {what}", self.name)))
        };
        let mut value = variables.get(&self.name).ok_or(TemplateError::MissingVariable)?;
        for step in &self.path {
            let inner = value.get(step).or_else(|| value.get(step.parse::<usize>().ok()?));
            value = inner.ok_or_else(|| fault(format!("has no `{step}`")))?;
        }
        let converted = self.conversion.map(|conversion| match value {
            Value::String(text) if conversion != 's' => repr(text, conversion == 'a'),
            other => python_str(other).into_owned(),
        });
        let filled;
        let spec = match &self.layout {
            FieldLayout::Plain => {
                return Ok(converted.map_or_else(|| python_str(value), Cow::Owned));
            }
            FieldLayout::Fixed(spec) => spec,
            FieldLayout::Open(open) => {
                let text = fill(open, variables)?;
                filled = Spec::parse(&text)
                    .ok_or_else(|| fault(format!("has no valid format in {text:?}")))?;
                &filled
            }
        };
        let printed = spec.apply(converted.map(Value::String).as_ref().unwrap_or(value));
        printed.map(Cow::Owned).map_err(|wanted| fault(format!("must be {wanted}")))
    }
}

fn fill(spec: &str, variables: &Object) -> Result<String, TemplateError> {
    let (mut text, mut done) = (String::new(), 0);
    for found in INNER.captures_iter(spec) {
        let value = variables.get(&found[1]).ok_or(TemplateError::MissingVariable)?;
        // No specification is as long as this.
        text.extend([&spec[done..found.get_match().start()], &excerpt(&python_str(value), 40)]);
        done = found.get_match().end();
    }
    Ok(text + &spec[done..])
}

fn repr(text: &str, only_ascii: bool) -> String {
    let quote = if text.contains('\'') && !text.contains('"') { '"' } else { '\'' };
    let escape = |c: char| match (c, u32::from(c)) {
        ('\n', _) => "\\n".to_owned(),
        ('\r', _) => "\\r".to_owned(),
        ('\t', _) => "\\t".to_owned(),
        _ if c == quote || c == '\\' => format!("\\{c}"),
        (' '..='~', _) => c.to_string(),
        _ if !only_ascii && !UNPRINTABLE.is_match(c.encode_utf8(&mut [0; 4])) => c.to_string(),
        (_, code @ ..0x100) => format!("\\x{code:02x}"),
        (_, code @ ..0x1_0000) => format!("\\u{code:04x}"),
        (_, code) => format!("\\U{code:08x}"),
    };
    format!("{quote}{}{quote}", text.chars().map(escape).collect::<String>())
}

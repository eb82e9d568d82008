//! The part of Python's `str.format` that prompts use: `{name}`, `{x:.1f}`, `{x:.0%}`, `{{`, `}}`.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::{Bounded, Engine, Template, TemplateError};
use crate::text::{excerpt, fixed_pattern, position, python_str};
use crate::{InputError, Object};

static TOKEN: LazyLock<Regex> = LazyLock::new(|| fixed_pattern(r"\{\{|\}\}|\{([^{}]*)\}|[{}]"));
static FIELD: LazyLock<Regex> =
    LazyLock::new(|| fixed_pattern(r"^([\p{L}_]\w*)(?::\.([0-9]{1,2})([f%]))?$"));

#[derive(Debug)]
pub(super) enum Piece {
    Text(String),
    Field(Field),
}

#[derive(Debug)]
pub(super) struct Field {
    name: String,
    number: Option<NumberFormat>,
}

#[derive(Debug)]
struct NumberFormat {
    decimals: usize,
    percent: bool,
}

pub(super) fn literal(text: &str) -> Template {
    from_pieces(vec![Piece::Text(text.to_owned())])
}

pub(super) fn compile(source: &str, constants: &Object) -> Result<Template, InputError> {
    let (mut pieces, mut text, mut done) = (Vec::new(), String::new(), 0);
    for token in TOKEN.captures_iter(source) {
        let whole = token.get_match();
        let located = |error: InputError| error.at(position(source, whole.start()));
        text.push_str(&source[done..whole.start()]);
        done = whole.end();

        match (whole.as_str(), token.get(1)) {
            (brace @ ("{{" | "}}"), _) => text.push_str(&brace[..1]),
            (_, Some(inside)) => {
                let field = Field::parse(inside.as_str()).map_err(located)?;
                match constants.get(&field.name) {
                    Some(value) => text.push_str(&field.print(value).map_err(located)?),
                    None => {
                        pieces.extend([Piece::Text(std::mem::take(&mut text)), Piece::Field(field)])
                    }
                }
            }
            (brace, None) => {
                let message =
                    format!("`{brace}` has no partner; write `{brace}{brace}` for a brace");
                return Err(located(InputError::new(message)));
            }
        }
    }
    pieces.push(Piece::Text(text + &source[done..]));
    Ok(from_pieces(pieces))
}

fn from_pieces(pieces: Vec<Piece>) -> Template {
    let fields = pieces.iter().filter_map(|piece| match piece {
        Piece::Field(field) => Some(field.name.clone()),
        Piece::Text(_) => None,
    });
    let fixed_start = match pieces.first() {
        Some(Piece::Text(text)) => text.clone(),
        _ => String::new(),
    };
    let variables = fields.collect();
    let formats = |piece: &Piece| matches!(piece, Piece::Field(Field { number: Some(_), .. }));
    Template {
        only_substitutes: !pieces.iter().any(formats),
        engine: Engine::Format(pieces),
        variables,
        optional: BTreeSet::new(),
        fixed_start,
    }
}

pub(super) fn render(
    pieces: &[Piece],
    variables: &Object,
    output: &mut Bounded,
) -> Result<(), TemplateError> {
    pieces.iter().try_for_each(|piece| match piece {
        Piece::Text(text) => output.push(text.as_bytes()),
        Piece::Field(field) => {
            let value = variables.get(&field.name).ok_or(TemplateError::MissingVariable)?;
            output.push(field.print(value).map_err(TemplateError::Failed)?.as_bytes())
        }
    })
}

impl Field {
    fn parse(inside: &str) -> Result<Self, InputError> {
        let parts = FIELD.captures(inside).ok_or_else(|| {
            InputError::new(format!(
                "{{{}}} is not a placeholder: write {{name}}, {{name:.1f}} or {{name:.0%}}, \
                 and double a brace that is text",
                excerpt(inside, 40)
            ))
        })?;
        let decimals = parts.get(2).and_then(|digits| digits.as_str().parse().ok());
        let number = decimals.map(|decimals| NumberFormat { decimals, percent: &parts[3] == "%" });
        Ok(Self { name: parts[1].to_owned(), number })
    }

    fn print<'v>(&self, value: &'v Value) -> Result<Cow<'v, str>, InputError> {
        let Some(NumberFormat { decimals, percent }) = self.number else {
            return Ok(python_str(value));
        };
        // A CSV suite can only give numbers as text.
        let number = value.as_f64().or_else(|| value.as_str()?.trim().parse().ok());
        let number =
            number.ok_or_else(|| InputError::new(format!("`{}` must be a number", self.name)))?;
        Ok(if percent {
            format!("{:.decimals$}%", number * 100.0)
        } else {
            format!("{number:.decimals$}")
        }
        .into())
    }
}

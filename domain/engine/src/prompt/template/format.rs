//! Python's `str.format`, with fields that have names.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;

use super::format_field::Field;
use super::{BoundedWriter, CompiledTemplate};
use crate::prompt::{Template, TemplateError, Use};
use crate::text::{fixed_pattern, position};
use crate::{InputError, Object};

static TOKEN: LazyLock<Regex> =
    LazyLock::new(|| fixed_pattern(r"\{\{|\}\}|\{([^{}]*|[^{}:]*:(?:[^{}]|\{\w+\})*)\}|[{}]"));

#[derive(Debug)]
pub(super) enum FormatPiece {
    Text(String),
    Field(Field),
}

pub(super) fn literal(text: &str) -> Template {
    from_pieces(vec![FormatPiece::Text(text.to_owned())])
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
                if field.uses().iter().any(|(name, _)| constants.contains_key(*name)) {
                    let printed =
                        field.print(constants).map_err(|error| located(InputError::new(error)));
                    text.push_str(&printed?);
                } else {
                    pieces.extend([
                        FormatPiece::Text(std::mem::take(&mut text)),
                        FormatPiece::Field(field),
                    ]);
                }
            }
            (brace, None) => {
                let message =
                    format!("`{brace}` has no partner; write `{brace}{brace}` for a brace");
                return Err(located(InputError::new(message)));
            }
        }
    }
    pieces.push(FormatPiece::Text(text + &source[done..]));
    Ok(from_pieces(pieces))
}

fn from_pieces(pieces: Vec<FormatPiece>) -> Template {
    let fixed_start = match pieces.first() {
        Some(FormatPiece::Text(text)) => text.clone(),
        _ => String::new(),
    };
    let variables =
        fields(&pieces).flat_map(Field::uses).map(|(name, _)| name.to_owned()).collect();
    let only_substitutes = fields(&pieces).all(Field::is_plain);
    Template {
        only_substitutes,
        engine: CompiledTemplate::Format(pieces),
        variables,
        optional: BTreeSet::new(),
        fixed_start,
    }
}

pub(super) fn render(
    pieces: &[FormatPiece],
    variables: &Object,
    output: &mut BoundedWriter,
) -> Result<(), TemplateError> {
    pieces.iter().try_for_each(|piece| match piece {
        FormatPiece::Text(text) => output.push(text.as_bytes()),
        FormatPiece::Field(field) => output.push(field.print(variables)?.as_bytes()),
    })
}

pub(super) fn uses_of(pieces: &[FormatPiece], variable: &str) -> BTreeSet<Use> {
    let uses = fields(pieces).flat_map(Field::uses);
    uses.filter(|(name, _)| *name == variable).map(|(_, how)| how).collect()
}

fn fields(pieces: &[FormatPiece]) -> impl Iterator<Item = &Field> {
    pieces.iter().filter_map(|piece| match piece {
        FormatPiece::Field(field) => Some(field),
        FormatPiece::Text(_) => None,
    })
}

//! A table's cells are all text, and an application sends numbers, booleans and lists. What a
//! prompt does with a variable tells which of them a cell stands for.

use std::collections::BTreeSet;

use engine::bundle::Bundle;
use engine::input::{from_embedded_json, from_yaml, loses_digits};
use engine::prompt::Use;
use engine::text::excerpt;
use serde_json::{Number, Value};

use crate::Object;

/// Gives each cell the type that this bundle needs. Says why, if one cannot have it.
pub fn type_cells(bundle: &Bundle, variables: &mut Object, numbers: &Object) -> Option<String> {
    let mut misfit = None;
    for variable in bundle.variables() {
        let Some(Value::String(cell)) = variables.get(&variable.name) else { continue };
        // A table has no other way to leave a variable out.
        if cell.is_empty() && !variable.required {
            variables.shift_remove(&variable.name);
            continue;
        }
        let uses = bundle.uses_of(&variable.name);
        let stored = numbers.get(&variable.name).filter(|_| uses.contains(&Use::Number));
        match stored.map_or_else(|| typed(cell, &uses), |number| Ok(Some(number.clone()))) {
            Ok(None) => {}
            Ok(Some(value)) => drop(variables.insert(variable.name, value)),
            Err(wanted) => {
                let (name, cell) = (variable.name, excerpt(cell, 40));
                misfit.get_or_insert(format!(
                    "the cell `{name}` is {cell:?}, and the prompt needs {wanted}"
                ));
            }
        }
    }
    misfit
}

/// None for a cell that stays text. An error says what it should have held.
fn typed(cell: &str, uses: &BTreeSet<Use>) -> Result<Option<Value>, &'static str> {
    let has = |wanted: Use| uses.contains(&wanted);
    let takes_any = has(Use::Kind) || (has(Use::Any) && !has(Use::Text));
    let is_tested = has(Use::Truth) && !has(Use::Text);
    let lower = cell.to_lowercase();

    if let Some(value) = structure(cell) {
        let is_empty = value.as_array().is_some_and(Vec::is_empty)
            || value.as_object().is_some_and(Object::is_empty);
        if takes_any
            || has(Use::Structure)
            || (has(Use::Items) && !has(Use::Text))
            || (is_tested && is_empty)
        {
            return Ok(Some(value));
        }
    }
    if has(Use::Number)
        && let Some(number) = number(cell)
    {
        return Ok(Some(number));
    }
    // `007` is a code, and so is a number that would lose digits.
    let plain =
        number(cell).filter(|_| from_embedded_json::<Value>(cell).is_ok() && !loses_digits(cell));
    let value = match lower.as_str() {
        "true" | "false" if takes_any || is_tested => Some(Value::Bool(lower == "true")),
        "null" if takes_any || is_tested || has(Use::Null) => Some(Value::Null),
        "" if has(Use::Null) => Some(Value::Null),
        _ if plain.is_some() => {
            plain.filter(|it| takes_any || (is_tested && it.as_f64() == Some(0.0)))
        }
        _ if is_tested && uses.len() == 1 => yes_or_no(cell).map(Value::Bool),
        _ => None,
    };
    if value.is_some() || has(Use::Kind) || has(Use::Text) {
        return Ok(value);
    }
    // Jinja would loop over the letters, or sort any text above any number, without a word.
    if has(Use::Structure) && !cell.is_empty() {
        return Err(r#"JSON, such as ["tea", "jam"] or {"size": 2}"#);
    }
    if has(Use::Number) && !(cell.is_empty() && is_tested) {
        return Err("a plain number, such as 1234.5");
    }
    Ok(None)
}

/// JSON, or the same in single quotes, as Python writes it into a table.
fn structure(cell: &str) -> Option<Value> {
    if !cell.starts_with(['[', '{']) {
        return None;
    }
    from_embedded_json(cell).ok().or_else(|| {
        // YAML reads the rest of Python's spelling, but not these.
        let differs = ["None", "\\", "("].iter().any(|sign| cell.contains(sign));
        from_yaml(cell).ok().filter(|_| cell.contains('\'') && !differs)
    })
}

fn number(cell: &str) -> Option<Value> {
    if let Some(percent) = cell.strip_suffix('%') {
        let share = format!("{}e-2", percent.trim()).parse().ok();
        return share.and_then(Number::from_f64).map(Value::Number);
    }
    if cell.contains(['.', 'e', 'E']) {
        return cell.parse().ok().and_then(Number::from_f64).map(Value::Number);
    }
    cell.parse().ok().and_then(Number::from_i128).map(Value::Number)
}

pub(super) fn yes_or_no(cell: &str) -> Option<bool> {
    match cell.to_lowercase().as_str() {
        "true" | "yes" | "y" | "1" => Some(true),
        "false" | "no" | "n" | "0" => Some(false),
        _ => None,
    }
}

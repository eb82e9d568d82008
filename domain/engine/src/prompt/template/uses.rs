//! What a Jinja template does with each variable, read from the instruction that takes its value.

use std::collections::BTreeSet;

use minijinja::machinery::{Instruction, Instructions, get_compiled_template};
use minijinja::value::ValueKind;
use minijinja::{Template, Value};

use super::names::steps;

/// How far a value is followed.
const MOST_STEPS: usize = 100;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Use {
    Printed,
    /// Worked on as text, or compared with some.
    Text,
    /// A condition.
    Truth,
    /// Tested for none.
    Null,
    Number,
    /// Counted, indexed or searched, as text can be too.
    Items,
    /// Looped over, or read by field.
    Structure,
    /// Tested for its type.
    Kind,
    /// Passed on, to something that may take any type.
    Any,
}

pub(super) fn of(template: &Template<'_, '_>, variable: &str) -> BTreeSet<Use> {
    let (code, mut uses) = (&get_compiled_template(template).instructions, BTreeSet::new());
    for (index, step) in steps(code) {
        if matches!(step, Instruction::Lookup(name) if *name == variable) {
            let last = follow(code, index, &mut uses);
            uses.insert(last.unwrap_or(Use::Any));
        }
    }
    uses
}

/// The use in which the value that was looked up at `start` ends. Those on its way join `uses`.
fn follow(code: &Instructions<'_>, start: u32, uses: &mut BTreeSet<Use>) -> Option<Use> {
    use Instruction as I;
    let constant = |before: u32| match code.get(before.checked_sub(1)?)? {
        I::LoadConst(value) => Some(value),
        _ => None,
    };
    // How many values lie on top of ours.
    let (mut next, mut above) = (start + 1, 0);
    for _ in 0..MOST_STEPS {
        let (index, step) = (next, code.get(next)?);
        next += 1;
        let taken = match *step {
            I::Jump(to) => {
                next = to;
                continue;
            }
            I::JumpIfFalseOrPop(to) | I::JumpIfTrueOrPop(to) if above == 0 => {
                uses.insert(Use::Truth);
                next = to;
                continue;
            }
            _ => operands(step)?,
        };
        if taken <= above {
            above = above - taken + 1;
            continue;
        }
        let is_first = taken == above + 1;
        let other = constant(if is_first { index } else { start });
        return Some(match *step {
            I::ApplyFilter("default" | "d", ..) if is_first => {
                above = 0;
                continue;
            }
            I::Emit | I::StringConcat | I::PerformTest("defined" | "undefined", ..) => Use::Printed,
            I::JumpIfFalse(_) | I::Not => Use::Truth,
            I::PushLoop(_) | I::GetAttr(_) | I::UnpackList(_) => Use::Structure,
            I::GetItem if is_first && other.is_some_and(|key| key.as_str().is_some()) => {
                Use::Structure
            }
            I::GetItem | I::Slice if is_first => Use::Items,
            I::In if !is_first => Use::Items,
            I::In => like(&other?.try_iter().ok()?.next()?, Use::Any),
            I::Eq | I::Ne => like(other?, Use::Any),
            I::Gt | I::Gte | I::Lt | I::Lte | I::Add | I::CompareAndPreserve(_) => {
                like(other?, Use::Number)
            }
            I::Sub | I::Mul | I::Div | I::IntDiv | I::Pow | I::Neg | I::Rem => Use::Number,
            I::CallFunction("range", _) => Use::Number,
            I::ApplyFilter(name, ..) | I::CallMethod(name, _) if is_first => subject_of(name),
            I::PerformTest(name, ..) if is_first => tested_by(name),
            _ => Use::Any,
        });
    }
    None
}

/// How many values an instruction takes.
fn operands(step: &Instruction<'_>) -> Option<usize> {
    use Instruction as I;
    Some(match *step {
        I::Lookup(_) | I::LoadConst(_) => 0,
        I::Emit | I::JumpIfFalse(_) | I::PushLoop(_) | I::UnpackList(_) => 1,
        I::GetAttr(_) | I::Neg | I::Not => 1,
        I::Add | I::Sub | I::Mul | I::Div | I::IntDiv | I::Rem | I::Pow | I::StringConcat => 2,
        I::Eq | I::Ne | I::Gt | I::Gte | I::Lt | I::Lte | I::In | I::GetItem => 2,
        I::CompareAndPreserve(_) => 2,
        I::Slice => 4,
        I::BuildMap(pairs) | I::BuildKwargs(pairs) => 2 * pairs,
        I::BuildList(count) | I::BuildTuple(count) => count?,
        I::ApplyFilter(_, count, _) | I::PerformTest(_, count, _) => count?.into(),
        I::CallFunction(_, count) | I::CallMethod(_, count) => count?.into(),
        _ => return None,
    })
}

/// For a value that meets this constant.
fn like(constant: &Value, number: Use) -> Use {
    match constant.kind() {
        ValueKind::String => Use::Text,
        ValueKind::Number => number,
        ValueKind::Bool => Use::Truth,
        ValueKind::None => Use::Null,
        _ => Use::Any,
    }
}

/// By the name of a filter or a method.
fn subject_of(name: &str) -> Use {
    match name {
        "or_empty" | "safe" | "escape" | "e" | "string" | "int" | "float" => Use::Printed,
        "bool" => Use::Truth,
        "round" | "abs" => Use::Number,
        "length" | "count" | "first" | "last" | "reverse" => Use::Items,
        "items" | "keys" | "values" | "get" | "attr" | "dictsort" | "join" | "list" | "map"
        | "sort" | "sum" | "min" | "max" | "unique" | "select" | "reject" | "selectattr"
        | "rejectattr" | "groupby" | "batch" | "slice" | "chain" | "zip" => Use::Structure,
        "tojson" | "pprint" => Use::Any,
        _ => Use::Text,
    }
}

fn tested_by(test: &str) -> Use {
    match test {
        "none" => Use::Null,
        "true" | "false" => Use::Truth,
        "odd" | "even" | "divisibleby" => Use::Number,
        "startingwith" | "endingwith" | "lower" | "upper" => Use::Text,
        "string" | "number" | "integer" | "int" | "float" | "boolean" | "mapping" | "sequence"
        | "iterable" => Use::Kind,
        _ => Use::Any,
    }
}

//! Calls that no value can make work. Jinja finds them when it gets there, which may first be
//! in production.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use minijinja::machinery::{Instruction, Instructions, get_compiled_template};
use minijinja::{Environment, Error, ErrorKind, State, Template, Value};
use regex::Regex;

use super::names::steps;
use crate::InputError;
use crate::text::{fixed_pattern, position, quoted_list};

/// What `loop` has.
const LOOP_METHODS: [&str; 2] = ["cycle", "changed"];
const FUNCTIONS: [&str; 6] = ["range", "dict", "namespace", "debug", "loop", "caller"];
static TEXT_THEN_PERCENT: LazyLock<Regex> =
    LazyLock::new(|| fixed_pattern(r#"^("(\\.|[^"\\])*"|'(\\.|[^'\\])*')\s*%"#));

pub(in crate::prompt) fn reject_hopeless(
    environment: &Environment<'_>,
    template: &Template<'_, '_>,
) -> Result<(), InputError> {
    let code = &get_compiled_template(template).instructions;
    // Any name that the template binds may hold a macro.
    let own = steps(code).filter_map(|(_, step)| match *step {
        Instruction::StoreLocal(name) | Instruction::SetAttr(name) => Some(name),
        _ => None,
    });
    let own: BTreeSet<&str> = own.collect();
    let has_macros = steps(code).any(|(_, step)| matches!(step, Instruction::BuildMacro(..)));
    let may_be_macro = |name: &str| has_macros && own.contains(name);

    let source_at = |index| template.source().get(code.get_span(index)?.start_offset as usize..);
    let mut state = environment.empty_state();
    for (index, step) in steps(code) {
        let mut try_out = |what: String, count, call: &Callable<'_>| {
            hopeless(&mut state, &what, constants(code, index, count), call)
        };
        let fault = match *step {
            Instruction::CallFunction(name, _)
                if !FUNCTIONS.contains(&name) && !may_be_macro(name) =>
            {
                Some(format!("there is no function `{name}`"))
            }
            // What `format` takes depends on the text that it is given.
            Instruction::CallMethod("format", _) | Instruction::ApplyFilter("format", ..) => None,
            Instruction::CallMethod(name, _)
                if has_keywords(code, index) && !may_be_macro(name) =>
            {
                Some(format!("the method `{name}` takes its arguments by position, not by name"))
            }
            Instruction::Rem
                if source_at(index).is_some_and(|it| TEXT_THEN_PERCENT.is_match(it)) =>
            {
                Some("`%` does not format text here; write `\"%s\" | format(value)`".to_owned())
            }
            Instruction::CallMethod(name, count)
                if !LOOP_METHODS.contains(&name) && !may_be_macro(name) =>
            {
                try_out(format!("method `{name}`"), count, &|state, all| {
                    all[0].call_method(state, name, &all[1..])
                })
            }
            Instruction::ApplyFilter(name, count, _) => {
                try_out(format!("filter `{name}`"), count, &|state, all| {
                    state.apply_filter(name, all)
                })
            }
            Instruction::PerformTest(name, count, _) => {
                try_out(format!("test `{name}`"), count, &|state, all| {
                    state.perform_test(name, all).map(Value::from)
                })
            }
            _ => None,
        };
        if let Some(fault) = fault {
            let offset = code.get_span(index).map_or(0, |span| span.start_offset as usize);
            return Err(InputError::new(fault).at(position(template.source(), offset)));
        }
    }
    Ok(())
}

fn has_keywords(code: &Instructions<'_>, call: u32) -> bool {
    match code.get(call.saturating_sub(1)) {
        Some(Instruction::LoadConst(last)) => last.is_kwargs(),
        last => matches!(last, Some(Instruction::BuildKwargs(_))),
    }
}

/// Takes the subject and then the arguments.
type Callable<'a> = dyn Fn(&mut State<'_, '_>, &[Value]) -> Result<Value, Error> + 'a;

/// The arguments of the call at `index`, if all are written out.
fn constants(code: &Instructions<'_>, index: u32, count: Option<u16>) -> Option<Vec<Value>> {
    let first = (index + 1).checked_sub(count?.into())?;
    let constant = |at: u32| match code.get(at)? {
        Instruction::LoadConst(value) => Some(value.clone()),
        _ => None,
    };
    (first..index).map(constant).collect()
}

/// Tries the call on a value of each type, so that no list here repeats what the engine has.
fn hopeless(
    state: &mut State<'_, '_>,
    what: &str,
    arguments: Option<Vec<Value>>,
    call: &Callable<'_>,
) -> Option<String> {
    let map = Value::from_pairs([("a", Value::from(1))]);
    let lists = [Value::from(1), map.clone()].map(|item| Value::from(vec![item]));
    let mut errors = Vec::new();
    for subject in [Value::from("a"), Value::from(1), map].into_iter().chain(lists) {
        let all: Vec<Value> =
            [subject].into_iter().chain(arguments.iter().flatten().cloned()).collect();
        errors.push(call(state, &all).err()?);
    }
    if errors.iter().all(|error| error.kind() == ErrorKind::UnknownMethod) {
        return Some(format!("there is no {what}"));
    }
    use ErrorKind::{MissingArgument, TooManyArguments, UnknownFilter, UnknownTest};
    let is_final = |error: &&Error| {
        matches!(error.kind(), MissingArgument | TooManyArguments | UnknownFilter | UnknownTest)
    };
    let error = errors.iter().find(is_final).filter(|_| arguments.is_some())?;
    let cause = error.detail().map_or_else(|| error.kind().to_string(), str::to_owned);
    let given = quoted_list(arguments.iter().flatten().map(Value::to_string));
    Some(format!("the {what} cannot take these arguments ({given}): {cause}"))
}

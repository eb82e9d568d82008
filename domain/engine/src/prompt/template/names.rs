//! The names that a Jinja template uses, read from minijinja's own tokens and instructions.
//!
//! Its `undeclared_variables` is not enough: it overlooks the `x` of `{{ x[:3] }}` and of
//! `{% set x = x|trim %}`, and says nothing of guards or filters.

use std::collections::BTreeSet;

use minijinja::machinery::{Instruction, Instructions, Token, get_compiled_template, tokenize};
use minijinja::{Environment, Template, Value};

use crate::InputError;
use crate::text::position;

/// What the engine itself provides inside a loop or a macro.
const IMPLICIT: [&str; 2] = ["loop", "caller"];

type FieldPath = Vec<String>;

pub(super) fn steps<'a, 's>(
    code: &'a Instructions<'s>,
) -> impl Iterator<Item = (u32, &'a Instruction<'s>)> {
    (0..).map_while(|index| Some((index, code.get(index)?)))
}

/// The names that the template reads without having bound them.
pub(in crate::prompt) fn read(template: &Template<'_, '_>) -> BTreeSet<String> {
    let mut names: BTreeSet<String> = template.undeclared_variables(false).into_iter().collect();
    let mut bound = BTreeSet::from(IMPLICIT);
    for (_, step) in steps(&get_compiled_template(template).instructions) {
        match *step {
            Instruction::StoreLocal(name) => drop(bound.insert(name)),
            Instruction::Lookup(name) if !bound.contains(name) => drop(names.insert(name.into())),
            _ => {}
        }
    }
    names
}

/// The names that the template calls as functions.
pub(in crate::prompt) fn called(template: &Template<'_, '_>) -> BTreeSet<String> {
    let name = |(_, step): (u32, &Instruction<'_>)| match step {
        Instruction::CallFunction(name, _) => Some((*name).to_owned()),
        _ => None,
    };
    steps(&get_compiled_template(template).instructions).filter_map(name).collect()
}

/// Whether it does nothing but print text, constants and whole variables.
pub(super) fn only_prints(template: &Template<'_, '_>) -> bool {
    use Instruction::{ApplyFilter, Emit, EmitRaw, LoadConst, Lookup};
    let code = &get_compiled_template(template).instructions;
    steps(code).all(|(_, step)| {
        matches!(step, Emit | EmitRaw(_) | LoadConst(_) | Lookup(_) | ApplyFilter("or_empty", ..))
    })
}

/// The names that the template gives a default or tests for.
pub(in crate::prompt) fn guarded(source: &str) -> BTreeSet<String> {
    use Token::{Dot, Ident, Pipe};
    let tokens = tokenize(source, false, Default::default()).map_while(Result::ok);
    let tokens: Vec<Token<'_>> = tokens.map(|(token, _)| token).collect();
    let guard = |start: usize| match &tokens[start..] {
        // A field or a filter, not a variable.
        [Dot | Pipe, ..] => None,
        [_, Ident(name), Pipe, Ident("default" | "d"), ..]
        | [_, Ident(name), Ident("is"), Ident("defined" | "undefined"), ..]
        | [_, Ident(name), Ident("is"), Ident("not"), Ident("defined" | "undefined"), ..] => {
            Some((*name).to_owned())
        }
        _ => None,
    };
    (0..tokens.len()).filter_map(guard).collect()
}

/// The fields that the template reads below a variable by fixed names, each as a path from that
/// variable and with its offset. The set has those that it tests for or gives a default.
pub(in crate::prompt) fn fields(
    source: &str,
    variable: &str,
) -> (Vec<(FieldPath, usize)>, BTreeSet<FieldPath>) {
    use Token::{BracketClose, BracketOpen, Dot, Ident, ParenOpen, Pipe, Str};
    let (tokens, spans): (Vec<Token<'_>>, Vec<_>) =
        tokenize(source, false, Default::default()).map_while(Result::ok).unzip();
    let (mut read, mut guarded) = (Vec::new(), BTreeSet::new());
    for (index, span) in spans.iter().enumerate() {
        let (before, mut rest) = (&tokens[..index], &tokens[index + 1..]);
        if !matches!(tokens[index], Ident(name) if name == variable)
            || matches!(before, [.., Dot | Pipe])
        {
            continue;
        }
        let mut path = Vec::new();
        loop {
            match rest {
                [Dot, Ident(_), ParenOpen, ..] => break,
                [Dot, Ident(name), after @ ..]
                | [BracketOpen, Str(name), BracketClose, after @ ..] => {
                    path.push((*name).to_owned());
                    rest = after;
                }
                _ => break,
            }
        }
        if let [.., Str(name), Ident("in")] | [.., Str(name), Ident("not"), Ident("in")] = before {
            guarded.insert([path.clone(), vec![(*name).to_owned()]].concat());
        }
        if let [Pipe, Ident("default" | "d"), ..]
        | [Ident("is"), Ident("defined" | "undefined"), ..]
        | [Ident("is"), Ident("not"), Ident("defined" | "undefined"), ..] = rest
        {
            guarded.insert(path.clone());
        }
        read.push((path, span.start_offset as usize));
    }
    (read, guarded)
}

/// Jinja looks a filter or test up when it gets there, which may first be in production.
pub(in crate::prompt) fn reject_unknown_filters(
    environment: &Environment<'_>,
    template: &Template<'_, '_>,
) -> Result<(), InputError> {
    let code = &get_compiled_template(template).instructions;
    let mut state = environment.empty_state();
    for (index, step) in steps(code) {
        let (kind, name) = match *step {
            Instruction::ApplyFilter(name, ..) => ("filter", name),
            Instruction::PerformTest(name, ..) => ("test", name),
            _ => continue,
        };
        if !state.perform_test(kind, &[Value::from(name)]).map_err(InputError::new)? {
            let offset = code.get_span(index).map_or(0, |span| span.start_offset as usize);
            let fault = InputError::new(format!("there is no {kind} `{name}`"));
            return Err(fault.at(position(template.source(), offset)));
        }
    }
    Ok(())
}

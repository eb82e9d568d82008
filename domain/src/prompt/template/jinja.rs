use std::collections::BTreeSet;
use std::sync::LazyLock;

use minijinja::value::Serde;
use minijinja::{AutoEscape, Environment, ErrorKind, UndefinedBehavior, Value};
use regex::Regex;

use super::{Bounded, Engine, Template, TemplateError};
use crate::text::{excerpt, fixed_pattern, position};
use crate::{InputError, Limits, Object};

const NAME: &str = "section";

static TAG_START: LazyLock<Regex> = LazyLock::new(|| fixed_pattern(r"\s*\{[{%#]-|\{[{%#]"));
static GUARDED: LazyLock<Regex> = LazyLock::new(|| {
    fixed_pattern(r"(\w+)\s*(?:\|\s*(?:default|d)\b|\sis\s+(?:not\s+)?(?:un)?defined\b)")
});
static HYPHENATED: LazyLock<Regex> =
    LazyLock::new(|| fixed_pattern(r"\{\{\s*([\p{L}_]\w*)(?:-[\p{L}_]\w*)+\s*\}\}"));

#[derive(Debug)]
pub(super) struct Jinja(Environment<'static>);

pub(super) fn compile(source: &str, constants: &Object) -> Result<Template, InputError> {
    let mut environment = Environment::new();
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    environment.set_auto_escape_callback(|_| AutoEscape::None);
    environment.set_debug(false);
    environment.set_fuel(Some(Limits::default().template_steps));
    for (name, value) in constants {
        environment.add_global(name.clone(), Value::from(Serde(value)));
    }
    environment.add_template_owned(NAME, source.to_owned()).map_err(|e| locate(&e, source))?;

    let template = environment.get_template(NAME).map_err(|e| locate(&e, source))?;
    let mut variables: BTreeSet<String> =
        template.undeclared_variables(false).into_iter().collect();
    variables.retain(|name| !constants.contains_key(name));
    reject_hyphenated_names(source, &variables)?;

    // A name such as `range` is a built-in function unless the request brings a value for it.
    let built_in = environment.globals().map(|(name, _)| name.to_owned());
    let guarded = GUARDED.captures_iter(source).map(|found| found[1].to_owned());
    let optional = built_in.chain(guarded).filter(|name| variables.contains(name)).collect();
    let fixed_start =
        TAG_START.find(source).map_or(source, |tag| &source[..tag.start()]).to_owned();
    Ok(Template {
        engine: Engine::Jinja(Box::new(Jinja(environment))),
        variables,
        optional,
        fixed_start,
    })
}

/// Jinja reads `{{ first-name }}` as a subtraction, which would only fail once it is live.
fn reject_hyphenated_names(source: &str, variables: &BTreeSet<String>) -> Result<(), InputError> {
    let found = HYPHENATED.captures_iter(source).find(|found| variables.contains(&found[1]));
    found.map_or(Ok(()), |found| {
        let message = format!(
            "{} is not a valid name: use `_`, or put spaces around `-` to subtract",
            &found[0]
        );
        Err(InputError::new(message).at(position(source, found.get_match().start())))
    })
}

impl Jinja {
    pub(super) fn render(
        &self,
        template: &Template,
        variables: &Object,
        limits: &Limits,
        output: &mut Bounded,
    ) -> Result<(), TemplateError> {
        let refuelled;
        let environment = if self.0.fuel() == Some(limits.template_steps) {
            &self.0
        } else {
            let mut copy = self.0.clone();
            copy.set_fuel(Some(limits.template_steps));
            refuelled = copy;
            &refuelled
        };
        let compiled =
            environment.get_template(NAME).map_err(|e| TemplateError::Failed(locate(&e, "")))?;

        // Passing only the declared variables keeps a request from shadowing a constant.
        let given = template.variables.iter().filter_map(|name| Some((name, variables.get(name)?)));
        let context = Value::from_pairs(
            given.map(|(name, value)| (name.as_str(), Value::from(Serde(value)))),
        );
        let Err(error) = compiled.render_captured_to(context, &mut *output) else {
            return Ok(());
        };
        let missing = template.required_variables().any(|name| !variables.contains_key(name));
        Err(match error.kind() {
            ErrorKind::WriteFailure => TemplateError::TooLarge(output.limit),
            ErrorKind::OutOfFuel => TemplateError::TooCostly(limits.template_steps),
            _ if missing => TemplateError::MissingVariable,
            _ => TemplateError::Failed(locate(&error, compiled.source())),
        })
    }
}

fn locate(error: &minijinja::Error, source: &str) -> InputError {
    let mut message = error.kind().to_string();
    if let Some(detail) = error.detail() {
        message = format!("{message}: {detail}");
    }
    let Some(range) = error.range() else {
        return InputError::new(message).on_line(error.line().unwrap_or(1));
    };
    if error.kind() != ErrorKind::SyntaxError {
        let code = excerpt(source.get(range.clone()).unwrap_or_default(), 60);
        return InputError::new(format!("{message}, at `{code}`"))
            .at(position(source, range.start));
    }
    // The parser stumbles some way past an unclosed tag, often lines later: point at the tag.
    let before = source.get(..range.start).unwrap_or(source);
    let open_tag = before.rfind("{{").filter(|&start| !before[start..].contains("}}"));
    InputError::new(message).at(position(source, open_tag.unwrap_or(range.start)))
}

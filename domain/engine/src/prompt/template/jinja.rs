use std::collections::BTreeSet;
use std::sync::LazyLock;

use minijinja::value::{Kwargs, Serde};
use minijinja::{AutoEscape, Environment, Error, ErrorKind, UndefinedBehavior, Value};
use regex::Regex;

use super::{BoundedWriter, CompiledTemplate, calls, format, names, uses};
use crate::prompt::{Template, TemplateError, Use};
use crate::text::{excerpt, fixed_pattern, position};
use crate::{InputError, Limits, Object};

const NAME: &str = "section";

static TAG_START: LazyLock<Regex> = LazyLock::new(|| fixed_pattern(r"\s*\{[{%#]-|\{[{%#]"));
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
    environment.add_filter("tojson", strict_tojson);
    environment.add_filter("or_empty", or_empty);
    environment.set_unknown_method_callback(minijinja_contrib::pycompat::unknown_method_callback);
    for (name, value) in constants {
        environment.add_global(name.clone(), Value::from(Serde(value)));
    }
    environment.add_template_owned(NAME, source.to_owned()).map_err(|e| locate(&e, source))?;

    let template = environment.get_template(NAME).map_err(|e| locate(&e, source))?;
    names::reject_unknown_filters(&environment, &template)?;
    let (mut variables, called) = (names::read(&template), names::called(&template));
    let only_substitutes = names::only_prints(&template);
    let is_function =
        |name: &String| called.contains(name) && environment.globals().any(|(own, _)| own == name);
    variables.retain(|name| !constants.contains_key(name) && !is_function(name));
    reject_hyphenated_names(source, &variables)?;

    // Or a missing `{{ namespace }}` would print the built-in function of that name.
    variables.iter().for_each(|name| environment.remove_global(name));
    let optional = &names::guarded(source) & &variables;
    let fixed_start =
        TAG_START.find(source).map_or(source, |tag| &source[..tag.start()]).to_owned();
    let has_tags = fixed_start.len() < source.len();
    // Text without a tag is rendered once, here.
    let engine = if !has_tags && let Ok(text) = environment.render_str(source, ()) {
        format::literal(&text).engine
    } else {
        CompiledTemplate::Jinja(Box::new(Jinja(environment)))
    };
    Ok(Template { only_substitutes, engine, variables, optional, fixed_start })
}

/// The built-in filter prints a missing field as `null`, even in strict mode.
fn strict_tojson(value: &Value, indent: Option<Value>, options: Kwargs) -> Result<Value, Error> {
    if value.is_undefined() {
        return Err(ErrorKind::UndefinedError.into());
    }
    minijinja::filters::tojson(value, indent, options)
}

/// Null as nothing, which is how Mustache and Langfuse's clients print it.
fn or_empty(value: Value) -> Value {
    if value.is_none() { Value::from("") } else { value }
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
    pub(super) fn uses_of(&self, variable: &str) -> BTreeSet<Use> {
        self.0.get_template(NAME).map(|template| uses::of(&template, variable)).unwrap_or_default()
    }

    pub(super) fn check_calls(&self) -> Result<(), InputError> {
        calls::reject_hopeless(&self.0, &self.0.get_template(NAME).map_err(|e| locate(&e, ""))?)
    }

    pub(super) fn render(
        &self,
        template: &Template,
        variables: &Object,
        limits: &Limits,
        output: &mut BoundedWriter,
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

        let value = |name: &String| match variables.get(name) {
            Some(given) => Value::from(Serde(given)),
            None if template.optional.contains(name) => Value::UNDEFINED,
            // Fails as soon as it is read. An undefined value would get through `[x]` or `x is none`.
            None => Value::from(Error::from(ErrorKind::UndefinedError)),
        };
        // Passing only the declared variables keeps a request from shadowing a constant.
        let context =
            Value::from_pairs(template.variables.iter().map(|name| (name.as_str(), value(name))));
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

fn locate(error: &Error, source: &str) -> InputError {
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

use serde_json::Value;

use super::braces::{Braces, single_names, to_jinja};
use super::script::{Part, Script};
use super::{Converted, Models};
use crate::input::from_yaml;
use crate::prompt::{SYSTEM, Syntax, Template, USER, header_name, split_front_matter};
use crate::text::{as_authored, quoted_list, trim};
use crate::{InputError, Object};

/// A Markdown or text file. Unless a syntax is named, only `{{ name }}` is a variable.
pub fn from_text(
    text: &str,
    syntax: Option<Syntax>,
    models: &Models,
) -> Result<Converted, InputError> {
    let (text, mut script) = (as_authored(text), Script::default());
    let (body, first_line) = without_front_matter(&text, &mut script)?;
    if trim(body).is_empty() {
        return Err(InputError::new("the file has no text"));
    }

    let compiles = |syntax: Syntax| Template::compile(syntax, body, &Object::new()).map(drop);
    let template = match syntax {
        None => {
            let names = quoted_list(single_names(body));
            script.notes.extend((!names.is_empty()).then(|| {
                format!("kept as text: {names}; if those are variables, use --syntax format")
            }));
            to_jinja(body, Braces::Double, &mut script.notes)
        }
        // Braces that were not doubled: the application replaced the names one by one.
        Some(Syntax::Format) if compiles(Syntax::Format).is_err() => {
            to_jinja(body, Braces::Single, &mut script.notes)
        }
        Some(syntax) => {
            compiles(syntax).map_err(|error| error.within((first_line, 1)))?;
            script.syntax = syntax;
            body.to_owned()
        }
    };
    if body.lines().filter_map(header_name).any(|name| name == SYSTEM || name == USER) {
        return script.with_body(&template, models);
    }
    script.with_parts(&[Part::said(SYSTEM, template)], models)
}

/// In Markdown a `---` may just as well be a rule, so only a mapping counts as front matter.
fn without_front_matter<'t>(
    text: &'t str,
    script: &mut Script,
) -> Result<(&'t str, usize), InputError> {
    let Ok(parts) = split_front_matter(text) else { return Ok((text, 1)) };
    let first_key = parts.yaml.trim_start().split_once(':').map(|(key, _)| key);
    let opens_with_key = first_key.is_some_and(|key| !key.contains(char::is_whitespace));
    let mut fields = match from_yaml::<Object>(parts.yaml) {
        Ok(fields) if opens_with_key || parts.yaml.trim_start().starts_with('#') => fields,
        Err(error) if opens_with_key => return Err(error.within((parts.yaml_line, 1))),
        _ => return Ok((text, 1)),
    };
    if let Some(Value::Object(parameters)) = fields.shift_remove("parameters") {
        script.parameters = parameters;
    }
    let mut rest = script.take_settings(fields);
    for name in ["description", "owner"] {
        if rest.get(name).is_some_and(Value::is_string) {
            script.settings.extend(rest.shift_remove_entry(name));
        }
    }
    script.left_out("front matter", rest.keys());
    Ok((parts.body, parts.body_line))
}

use serde_json::Value;

use super::braces::{Braces, single_names, to_jinja};
use super::script::{Script, ScriptPart, parameter_name};
use super::{Converted, Models, dotprompt};
use crate::input::from_yaml;
use crate::prompt::{
    ASSISTANT, HISTORY, MESSAGES, SYSTEM, Syntax, Template, USER, header_name, split_front_matter,
};
use crate::text::{as_authored, quoted_list, trim};
use crate::{InputError, Object};

/// A Markdown or text file. Unless a syntax is named, only `{{ name }}` is a variable.
pub fn from_text(
    text: &str,
    syntax: Option<Syntax>,
    models: &Models,
) -> Result<Converted, InputError> {
    let mut script = Script::default();
    let text = script.without_opening_comment(&as_authored(text));
    let (body, first_line) = without_front_matter(&text, &mut script)?;
    // It may be written as our own files have it.
    let provider = format!("{}/", models.provider);
    script.model = script.model.map(|id| id.strip_prefix(&provider).unwrap_or(&id).to_owned());
    if trim(body).is_empty() {
        return Err(InputError::new("the file has no text"));
    }

    if syntax.is_none() && dotprompt::has_roles(body) {
        let parts = dotprompt::parts(body, &mut script.notes);
        return script.with_parts(&parts, models);
    }

    let compiles = |syntax: Syntax| Template::compile(syntax, body, &Object::new()).map(drop);
    let template = match syntax {
        None => {
            let names = quoted_list(single_names(body));
            script.notes.extend((!names.is_empty()).then(|| {
                format!("kept as text: {names}; if those are variables, use --syntax format")
            }));
            script.notes.extend(
                body.contains("{{{")
                    .then(|| "in `{{{name}}}` the outer braces are kept as text".to_owned()),
            );
            to_jinja(body, Braces::Double, &mut script.notes)
        }
        // Braces that were not doubled: the application replaced the names one by one.
        Some(Syntax::Format) if !body.contains("{{") && compiles(Syntax::Format).is_err() => {
            let note = "it is no Python format string, so only a bare `{name}` became a variable";
            script.notes.push(note.to_owned());
            to_jinja(body, Braces::Single, &mut script.notes)
        }
        Some(syntax) => {
            compiles(syntax).map_err(|error| error.within((first_line, 1)))?;
            script.syntax = syntax;
            body.to_owned()
        }
    };
    let headers: Vec<String> = body.lines().filter_map(header_name).collect();
    if !headers.iter().any(|name| name == SYSTEM || name == USER) {
        return script.with_parts(&[ScriptPart::said(SYSTEM, template)], models);
    }
    let is_sent = |name: &&String| {
        let kind = name.trim_end_matches(|c: char| c == ' ' || c.is_ascii_digit());
        [SYSTEM, USER, ASSISTANT, HISTORY, MESSAGES].contains(&kind)
    };
    let unsent = quoted_list(headers.iter().filter(|name| !is_sent(name)));
    script.notes.extend(
        (!unsent.is_empty())
            .then(|| format!("sent only if a request names it as its `section`: {unsent}")),
    );
    match trim(body).lines().next().and_then(header_name) {
        Some(_) => script.with_body(&template, models),
        None if headers.iter().any(|name| name == SYSTEM) => {
            Err(InputError::new("the text above its first section would never be sent"))
        }
        None => script.with_body(&format!("=== SYSTEM ===\n{template}"), models),
    }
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
    if let Some(Value::Object(parameters)) = fields.get("parameters") {
        script.parameters = parameters.clone();
        fields.shift_remove("parameters");
    }
    if let Some(Value::Object(config)) = fields.get("config") {
        let renamed = config.iter().map(|(name, it)| (parameter_name(name).to_owned(), it.clone()));
        let rest = script.take_settings(renamed.collect());
        script.left_out("config", rest.keys());
        fields.shift_remove("config");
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

//! `.prompty` files, in the first format (`configuration`, `parameters`) and the second (`id`, `options`).

use std::sync::LazyLock;

use regex::Regex;
use serde_json::{Value, json};

use super::braces::{Braces, to_jinja};
use super::script::{Script, ScriptPart, parameter_name};
use super::{Converted, Models};
use crate::input::from_yaml;
use crate::prompt::{SYSTEM, Syntax, Template, split_front_matter};
use crate::text::{as_authored, fixed_pattern, position, trim};
use crate::{InputError, Object};

/// A role's line, the usual loop over earlier messages, or a variable alone on its line.
static MARK: LazyLock<Regex> = LazyLock::new(|| {
    fixed_pattern(concat!(
        r"(?im)^[ \t]*#?[ \t]*(?<role>system|developer|user|assistant|function|tool)",
        r"(?<attributes>\[[^\]\n]*\])?[ \t]*:[ \t]*$",
        r"|\{%-?\s*for\s+\w+\s+in\s+(?<list>\w+)\s*-?%\}\s*#?\s*\{\{\s*\w+\W+role\W*\}\}\s*:",
        r"\s*\{\{\s*\w+\W+content\W*(?:trim|safe)?\s*\}\}\s*\{%-?\s*endfor\s*-?%\}",
        r"|^[ \t]*\{\{\s*(?<alone>\w+)\s*\}\}[ \t]*$",
    ))
});

/// Prompty finds a message's start after rendering, and we do so before.
static COMPUTED_ROLE: LazyLock<Regex> =
    LazyLock::new(|| fixed_pattern(r"(?m)^[ \t#]*\{\{[^}\n]*role[^}\n]*\}\}[ \t]*:[ \t]*$"));
static SET: LazyLock<Regex> = LazyLock::new(|| fixed_pattern(r"\{%-?\s*(?:set|macro)\s"));
static IMAGE: LazyLock<Regex> = LazyLock::new(|| fixed_pattern(r"!\[[^\]\n]*\]\("));

pub fn from_prompty(text: &str, models: &Models) -> Result<Converted, InputError> {
    let mut script = Script::default();
    let text = script.without_opening_comment(&as_authored(text));
    let file = split_front_matter(&text)?;
    let front = from_yaml::<Option<Object>>(file.yaml);
    let mut front = front.map_err(|error| error.within((file.yaml_line, 1)))?.unwrap_or_default();
    let mut take = |name: &str| front.shift_remove(name).unwrap_or_default();

    read_model(take("model"), &mut script);
    if let description @ Value::String(_) = take("description") {
        script.settings.insert("description".to_owned(), description);
    }
    let inputs = named_inputs(take("inputs"));
    let has_default = |(_, input): &(&String, &Value)| input.get("default").is_some();
    script.left_out("defaults of inputs", inputs.iter().filter(has_default).map(|(name, _)| name));
    let is_mustache = take("template").to_string().contains("mustache");
    // The file's name is the key.
    take("name");
    script.left_out("front matter", front.keys());

    let is_thread = |name: &str| inputs.get(name).is_some_and(|input| input["kind"] == "thread");
    let parts = Reader { body: file.body, is_mustache, script: &mut script }.parts(is_thread);
    let parts = parts.map_err(|error| error.within((file.body_line, 1)))?;
    script.with_parts(&parts, models)
}

fn read_model(model: Value, script: &mut Script) {
    // `${env:NAME}` and `${file:PATH}` stand for what only the old application could read.
    let is_reference = |value: &Value| value.as_str().is_some_and(|text| text.starts_with("${"));
    let old = &model["configuration"];
    let ids = [&model, &model["id"], &old["name"], &old["model"], &old["azure_deployment"]];
    script.model =
        ids.into_iter().filter(|id| !is_reference(id)).find_map(Value::as_str).map(Into::into);

    let lists =
        [&model["parameters"], &model["options"], &model["options"]["additionalProperties"]];
    let mut unread = Vec::new();
    for (name, value) in lists.into_iter().filter_map(Value::as_object).flatten() {
        let ours = parameter_name(name);
        match ours {
            "additionalProperties" => {}
            _ if is_reference(value) || ours == "stream" => unread.push(name),
            "tools" => drop(script.settings.insert(name.clone(), value.clone())),
            _ => drop(script.parameters.insert(ours.to_owned(), value.clone())),
        }
    }
    script.left_out("parameters", unread);
    let is_read = |name: &&String| {
        ["id", "configuration", "connection", "parameters", "options", "provider"]
            .contains(&name.as_str())
            || (["api", "apiType"].contains(&name.as_str()) && model[name.as_str()] == "chat")
    };
    let others = model.as_object().into_iter().flat_map(Object::keys);
    script.left_out("settings of the model", others.filter(|name| !is_read(name)));
    if old.is_object() || model.get("connection").is_some() {
        script.notes.push("its connection belongs in promptgate.yaml, as a provider".to_owned());
    }
}

/// Inputs are a mapping by name, or a list in which each has its `name`.
fn named_inputs(inputs: Value) -> Object {
    match inputs {
        Value::Object(fields) => fields,
        Value::Array(items) => {
            items.iter().filter_map(|it| Some((it["name"].as_str()?.into(), json!(it)))).collect()
        }
        _ => Object::new(),
    }
}

struct Reader<'a> {
    body: &'a str,
    is_mustache: bool,
    script: &'a mut Script,
}

impl Reader<'_> {
    fn parts(mut self, is_thread: impl Fn(&str) -> bool) -> Result<Vec<ScriptPart>, InputError> {
        let (mut parts, mut role, mut start) = (Vec::new(), SYSTEM, 0);
        for mark in MARK.captures_iter(self.body) {
            let thread = mark.name("alone").filter(|name| is_thread(name.as_str()));
            let (next_role, list) = (mark.name("role"), mark.name("list").or(thread));
            if next_role.is_none() && list.is_none() {
                continue;
            }
            parts.extend(self.said(role, start, mark.get_match().start())?);
            parts.extend(list.map(|name| ScriptPart::Placeholder(name.as_str().to_owned())));
            self.script.left_out("attributes", mark.name("attributes").map(|it| it.as_str()));
            role = next_role.map_or(role, |next| next.as_str());
            start = mark.get_match().end();
        }
        parts.extend(self.said(role, start, self.body.len())?);
        if parts.is_empty() {
            return Err(InputError::new("the file has no text"));
        }
        Ok(parts)
    }

    fn said(
        &mut self,
        role: &str,
        start: usize,
        end: usize,
    ) -> Result<Option<ScriptPart>, InputError> {
        let text = &self.body[start..end];
        if trim(text).is_empty() {
            return Ok(None);
        }
        if let Some(found) = COMPUTED_ROLE.find(text) {
            let message =
                "a role from a variable fits only the plain loop over `role` and `content`";
            return Err(InputError::new(message).at(position(self.body, start + found.start())));
        }
        let changes = [
            (
                SET.is_match(text),
                "what a `set` or a macro defines is known only in its own message",
            ),
            (IMAGE.is_match(text), "an image link is sent as text"),
        ];
        self.script.notes.extend(changes.iter().filter(|it| it.0).map(|it| it.1.to_owned()));
        if self.is_mustache {
            let template = to_jinja(text, Braces::Mustache, &mut self.script.notes);
            return Ok(Some(ScriptPart::said(role, template)));
        }
        Template::compile(Syntax::Jinja, text, &Object::new()).map_err(|mut error| {
            if text.contains("{%") && error.message.contains("end of input") {
                error.message += "; a block cannot reach from one role's text into another's";
            }
            error.within(position(self.body, start))
        })?;
        Ok(Some(ScriptPart::said(role, text.to_owned())))
    }
}

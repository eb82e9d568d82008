//! The playground's form: a field for each variable, and one for the rest of an input.

use std::collections::BTreeMap;

use domain::Object;
use domain::evaluation::{Case, Expectation};
use engine::authoring::{Variable, read_value, spell_value};
use engine::input::{from_fields, from_yaml};
use engine::prepare::PromptInput;
use leptos::prelude::*;
use serde::Deserialize;
use serde_json::json;
use server::Result;

use crate::components::{Field, TextArea};

const PREFIX: &str = "var.";

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(transparent)]
pub struct InputForm(BTreeMap<String, String>);

impl InputForm {
    /// A case that is saved from here names `package`, so that an erasure finds it.
    pub fn of(input: PromptInput, package: Option<String>) -> Self {
        let spelt =
            input.variables.iter().map(|(name, it)| (format!("{PREFIX}{name}"), spell_value(it)));
        let mut fields: BTreeMap<String, String> = spelt.collect();
        // A case leaves out what is as usual.
        let mut rest = json!(Case::new(input, Expectation::default()));
        let rest = rest.as_object_mut().map(|rest| {
            rest.retain(|name, _| !["variables", "expect", "family"].contains(&name.as_str()));
            std::mem::take(rest)
        });
        fields.extend(
            rest.filter(|rest| !rest.is_empty())
                .map(|rest| ("rest".to_owned(), format!("{:#}", json!(rest)))),
        );
        fields.extend(package.map(|id| ("package".to_owned(), id)));
        Self(fields)
    }

    pub fn get(&self, name: &str) -> &str {
        self.0.get(name).map_or("", String::as_str)
    }

    /// A field that was left empty gives no variable.
    pub fn case(&self, expect: Expectation) -> Result<Case> {
        let given = self.0.iter().filter(|(_, text)| !text.is_empty());
        let variables = given.filter_map(|(name, text)| {
            Some((name.strip_prefix(PREFIX)?.to_owned(), read_value(text)))
        });
        let in_field = |error: domain::InputError| error.in_file("Other input");
        let mut fields =
            from_yaml::<Option<Object>>(self.get("rest")).map_err(in_field)?.unwrap_or_default();
        fields.extend([
            ("variables".to_owned(), variables.collect()),
            ("expect".to_owned(), json!(expect)),
            ("package".to_owned(), json!(self.0.get("package"))),
        ]);
        Ok(from_fields(serde_json::Value::from(fields)).map_err(in_field)?)
    }

    pub fn input(&self) -> Result<PromptInput> {
        Ok(self.case(Expectation::default())?.input())
    }
}

#[component]
pub fn InputFields(variables: Vec<Variable>, typed: InputForm) -> impl IntoView {
    let given = typed.0.keys().filter_map(|name| name.strip_prefix(PREFIX));
    let mut names: BTreeMap<String, bool> = given.map(|name| (name.to_owned(), false)).collect();
    variables.into_iter().for_each(|it| *names.entry(it.name).or_default() |= it.required);
    let none =
        names.is_empty().then(|| view! { <p class="muted">"This prompt has no variables."</p> });
    let field = |(name, required): (String, bool)| {
        let (label, name) = (
            if required { name.clone() } else { format!("{name} (optional)") },
            format!("{PREFIX}{name}"),
        );
        let text = typed.get(&name).to_owned();
        view! { <Field label><TextArea name text rows=2 /></Field> }
    };
    let (fields, rest) =
        (names.into_iter().map(field).collect_view(), typed.get("rest").to_owned());
    let package = typed
        .0
        .get("package")
        .map(|id| view! { <input type="hidden" name="package" value=id.clone() /> });
    let has_rest = !rest.is_empty();
    view! {
        {none}
        {package}
        <div class="fields wide">{fields}</div>
        <details open=has_rest>
            <summary>"History and more"</summary>
            <Field label="Other input" hint="YAML or JSON with history, messages, section, pass or assembly, as in a suite's case.">
                <TextArea name="rest" text=rest rows=3 />
            </Field>
        </details>
    }
}

//! An input as a form: a field for each variable, and one for the rest of an input.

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

/// What the names of a row's fields start with, where a form has several inputs.
pub fn prefix_of(row: usize) -> String {
    if row == 0 { String::new() } else { format!("{row}.") }
}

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

    pub fn of_variables(variables: Object) -> Self {
        Self::of(PromptInput { variables, ..Default::default() }, None)
    }

    /// One input of a form that has several.
    pub fn row(&self, row: usize) -> Self {
        let prefix = prefix_of(row);
        let own = self.0.iter().filter_map(|(name, text)| {
            Some((name.strip_prefix(&prefix)?.to_owned(), text.clone()))
        });
        Self(own.collect())
    }

    pub fn with(mut self, name: &str, text: String) -> Self {
        self.0.insert(name.to_owned(), text);
        self
    }

    /// A field that was left empty gives no variable.
    pub fn variables(&self) -> Object {
        let given = self.0.iter().filter(|(_, text)| !text.is_empty());
        given
            .filter_map(|(name, text)| {
                Some((name.strip_prefix(PREFIX)?.to_owned(), read_value(text)))
            })
            .collect()
    }

    pub fn is_blank(&self) -> bool {
        self.variables().is_empty() && self.get("rest").is_empty()
    }

    pub fn get(&self, name: &str) -> &str {
        self.0.get(name).map_or("", String::as_str)
    }

    pub fn case(&self, expect: Expectation) -> Result<Case> {
        let in_field = |error: domain::InputError| error.in_file(t!("other-input"));
        let mut fields =
            from_yaml::<Option<Object>>(self.get("rest")).map_err(in_field)?.unwrap_or_default();
        fields.extend([
            ("variables".to_owned(), self.variables().into()),
            ("expect".to_owned(), json!(expect)),
            ("package".to_owned(), json!(self.0.get("package").filter(|id| !id.is_empty()))),
        ]);
        Ok(from_fields(serde_json::Value::from(fields)).map_err(in_field)?)
    }

    pub fn input(&self) -> Result<PromptInput> {
        Ok(self.case(Expectation::default())?.input())
    }
}

/// A field for each of the prompt's variables, and for any other that has a value.
#[component]
pub fn VariableFields(
    variables: Vec<Variable>,
    typed: InputForm,
    #[prop(optional)] row: usize,
) -> impl IntoView {
    let mut names: BTreeMap<String, bool> =
        typed.variables().into_iter().map(|(name, _)| (name, false)).collect();
    variables.into_iter().for_each(|it| *names.entry(it.name).or_default() |= it.required);
    let field = |(name, required): (String, bool)| {
        let text = typed.get(&format!("{PREFIX}{name}")).to_owned();
        let label = if required { name.clone() } else { t!("name-optional", name) };
        let name = [&prefix_of(row), PREFIX, &name].concat();
        view! { <Field label><TextArea name text rows=2 /></Field> }
    };
    names.into_iter().map(field).collect_view()
}

#[component]
pub fn InputFields(
    variables: Vec<Variable>,
    typed: InputForm,
    #[prop(optional)] row: usize,
) -> impl IntoView {
    let none = (variables.is_empty() && typed.variables().is_empty())
        .then(|| view! { <p class="muted">{t!("this-prompt-has-no-variables")}</p> });
    let [rest, package] = ["rest", "package"].map(|name| typed.get(name).to_owned());
    let (has_rest, prefix) = (!rest.is_empty(), prefix_of(row));
    view! {
        {none}
        <input type="hidden" name=format!("{prefix}package") value=package />
        <div class="fields wide"><VariableFields variables typed row /></div>
        <details class="more" open=has_rest>
            <summary>{t!("history-and-more")}</summary>
            <Field label=t!("other-input") hint=t!("yaml-or-json-with-history")>
                <TextArea name=format!("{prefix}rest") text=rest rows=3 />
            </Field>
        </details>
    }
}

//! A policy as the text of its form's fields, and back. A field's name is its key's dotted path.

use std::collections::BTreeMap;

use domain::evaluation::Policy;
use domain::{InputError, Object};
use engine::input::{from_fields, from_yaml, to_yaml};
use serde::Deserialize;
use serde_json::{Value, json};

/// Fields of one number or word.
const SINGLE: [&str; 20] = [
    "min-cases",
    "min-pass-rate",
    "max-drop",
    "max-p95-latency-ms",
    "max-cost-per-call",
    "probes",
    "repeats",
    "accept-imported",
    "second-approver",
    "emergency-waivers",
    "guard.promote",
    "guard.assign",
    "guard.min-samples",
    "guard.min-time",
    "guard.deadline",
    "guard.margin",
    "guard.max-latency-ms",
    "traffic.sample-percent",
    "traffic.daily-call-cap",
    "traffic.min-pairs",
];

const LISTS: [&str; 2] = ["required-families", "guard.steps"];

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(transparent)]
pub struct PolicyForm(BTreeMap<String, String>);

impl PolicyForm {
    pub fn of(policy: &Policy) -> Self {
        let (keys, mut fields) = (json!(policy), BTreeMap::new());
        let at = |path: &str| path.split('.').fold(&keys, |value, name| &value[name]);
        for path in SINGLE.into_iter().chain(["judge.model"]) {
            fields.insert(path.to_owned(), spelt(at(path)));
        }
        for path in LISTS {
            let items: Vec<String> = at(path).as_array().into_iter().flatten().map(spelt).collect();
            fields.insert(path.to_owned(), items.join(", "));
        }
        fields.insert("judge.parameters".to_owned(), as_yaml(at("judge.parameters")));
        for table in ["monitors", "scores", "columns"] {
            for (row, (name, value)) in keys[table].as_object().into_iter().flatten().enumerate() {
                let mut rest = value.as_object().cloned().unwrap_or_default();
                let mut set = |column: &str, text: String| {
                    fields.insert(format!("{table}.{row}.{column}"), text)
                };
                set("name", name.clone());
                set("variable", value.as_str().unwrap_or_default().to_owned());
                for column in ["rubric", "regex", "min", "max", "better"] {
                    set(column, spelt(&rest.shift_remove(column).unwrap_or_default()));
                }
                set("other", as_yaml(&rest.into()));
            }
        }
        Self(fields)
    }

    pub fn get(&self, name: &str) -> String {
        self.0.get(name).cloned().unwrap_or_default()
    }

    /// How many rows a table has, up to the last with a name.
    pub fn rows(&self, table: &str) -> usize {
        self.named_rows(table).map(|(row, _)| row + 1).max().unwrap_or(0).min(self.0.len())
    }

    fn named_rows(&self, table: &str) -> impl Iterator<Item = (usize, &String)> {
        self.0.iter().filter(|(_, name)| !name.trim().is_empty()).filter_map(move |(path, name)| {
            let row = path.strip_prefix(table)?.strip_prefix('.')?.strip_suffix(".name")?;
            Some((row.parse::<u16>().ok()?.into(), name))
        })
    }

    /// A field that is empty takes its default.
    pub fn read(&self) -> Result<Policy, InputError> {
        if !self.0.contains_key("min-cases") {
            return Err(InputError::new(t!("this-is-not-the-policys")));
        }
        let mut keys = json!({});
        let mut set = |path: &str, value: Value| {
            *path.split('.').fold(&mut keys, |keys, name| &mut keys[name]) = value
        };
        for path in SINGLE.into_iter().filter(|path| !self.get(path).trim().is_empty()) {
            set(path, number_or_word(&self.get(path)));
        }
        for path in LISTS.into_iter().filter(|path| self.0.contains_key(*path)) {
            set(
                path,
                self.get(path)
                    .split([',', ' '])
                    .filter(|it| !it.is_empty())
                    .map(number_or_word)
                    .collect(),
            );
        }
        if !self.get("judge.model").trim().is_empty() {
            set(
                "judge",
                json!({ "model": self.get("judge.model").trim(), "parameters": self.mapping("judge.parameters")? }),
            );
        }
        for table in ["monitors", "scores", "columns"] {
            set(table, self.table(table)?.into());
        }
        let policy: Policy = from_fields(keys)?;
        policy.validate().map(|()| policy)
    }

    fn table(&self, table: &str) -> Result<Object, InputError> {
        let mut all = Object::new();
        for (row, name) in self.named_rows(table) {
            let cell = |column: &str| {
                engine::text::unify_newlines(&self.get(&format!("{table}.{row}.{column}")))
                    .into_owned()
            };
            let mut value = self.mapping(&format!("{table}.{row}.other"))?;
            for column in ["rubric", "regex", "min", "max", "better"]
                .into_iter()
                .filter(|it| !cell(it).trim().is_empty())
            {
                let text = cell(column);
                value.insert(
                    column.to_owned(),
                    if table == "scores" { number_or_word(&text) } else { text.into() },
                );
            }
            let value =
                if table == "columns" { cell("variable").trim().into() } else { value.into() };
            if all.insert(name.trim().to_owned(), value).is_some() {
                return Err(InputError::new(t!("two-rows-have-the-name", name)).in_file(table));
            }
        }
        // What was typed must not vanish for lack of a name.
        let is_orphan = |(path, text): (&String, &String)| {
            let row = path
                .rsplit_once('.')
                .filter(|(row, column)| row.starts_with(table) && *column != "better");
            row.is_some_and(|(row, _)| self.get(&format!("{row}.name")).trim().is_empty())
                && !text.trim().is_empty()
        };
        if self.0.iter().any(is_orphan) {
            return Err(InputError::new(t!("a-row-has-no-name")).in_file(table));
        }
        Ok(all)
    }

    fn mapping(&self, path: &str) -> Result<Object, InputError> {
        Ok(from_yaml::<Option<Object>>(&self.get(path))
            .map_err(|error| error.in_file(path))?
            .unwrap_or_default())
    }
}

fn spelt(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        other => other.to_string().trim_end_matches(".0").to_owned(),
    }
}

fn as_yaml(value: &Value) -> String {
    value
        .as_object()
        .filter(|it| !it.is_empty())
        .and_then(|it| to_yaml(it).ok())
        .unwrap_or_default()
}

fn number_or_word(text: &str) -> Value {
    let text = text.trim();
    let number =
        text.parse::<u64>().map(Value::from).or_else(|_| text.parse::<f64>().map(Value::from));
    number
        .ok()
        .filter(Value::is_number)
        .or(text.parse::<bool>().ok().map(Value::from))
        .unwrap_or(text.into())
}

#[cfg(test)]
mod tests {
    use super::{Policy, PolicyForm};

    /// Each key is away from its default, so one that the form lacks shows.
    const EVERY_KEY: &str = r#"
min-cases: 7
min-pass-rate: 0.5
max-drop: 0.1
max-p95-latency-ms: 900
max-cost-per-call: 0.00002
required-families: [TOOL_MISUSE]
probes: 0
repeats: 3
judge: { model: local/big, parameters: { temperature: 0.0 } }
accept-imported: true
columns: { Message: ticket }
second-approver: true
emergency-waivers: true
guard: { steps: [1.5, 10], promote: auto, assign: per-request, min-samples: 9, min-time: 90s, deadline: 2days, margin: 0.1, max-latency-ms: 5 }
monitors: { grounded: { rubric: "One.\nTwo.\n", regex: "^1$", not-contains: "007" } }
scores: { stars: { min: 1, max: 5, better: lower } }
traffic: { sample-percent: 2.5, daily-call-cap: 3, min-pairs: 4 }
"#;

    #[test]
    fn a_form_that_is_saved_untouched_changes_nothing() {
        let (full, default) = (Policy::from_yaml(EVERY_KEY).unwrap(), Policy::default());
        let [given, usual] = [&full, &default].map(|policy| serde_json::json!(policy));
        for (key, value) in usual.as_object().unwrap() {
            assert_ne!(given[key], *value, "{key} is at its default");
        }
        for policy in [full, default] {
            assert_eq!(PolicyForm::of(&policy).read().unwrap(), policy);
        }
    }
}

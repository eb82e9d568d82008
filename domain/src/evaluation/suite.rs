use std::collections::{BTreeSet, HashMap, HashSet};

use engine::prepare::{AssemblyRequest, PromptInput};
use engine::prompt::{Family, Message, PROMPT_INJECTION, Pass, QUALITY, family_name, quality};
use engine::protocol::{Protocol, has_hosted_tools};
use engine::text::{excerpt, python_str};
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Value, json};

use super::{Expectation, Policy};
use crate::{Digest, InputError, Limits, Object, PromptKey};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Case {
    #[serde(default)]
    pub variables: Object,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub section: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub history: Vec<Message>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub messages: Vec<Message>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pass: Option<Pass>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub assembly: Option<AssemblyRequest>,
    /// What the caller offers the model.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tools: Vec<Object>,
    /// The caller's other options.
    #[serde(default, skip_serializing_if = "Object::is_empty")]
    pub parameters: Object,
    /// That of its messages, tools and parameters, if it is not `openai`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub protocol: Option<Protocol>,
    pub expect: Expectation,
    #[serde(default = "quality", deserialize_with = "family")]
    pub family: String,
    /// The sealed package that it was made from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub package: Option<String>,
    /// Once the live version passes it, no candidate may lose it. None is true of a case from traffic.
    #[serde(default, rename = "must-hold", alias = "mustHold")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub must_hold: Option<bool>,
    /// Its variables are a table's cells, whose type the prompt decides.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub cells: bool,
    /// What a sheet stores in those of its cells that show a number rounded or formatted.
    #[serde(default, skip_serializing_if = "Object::is_empty")]
    pub numbers: Object,
}

fn family<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    Ok(family_name(&Option::<String>::deserialize(deserializer)?.unwrap_or_default()))
}

impl Case {
    /// A QUALITY case.
    pub fn new(input: PromptInput, expect: Expectation) -> Self {
        let protocol = Some(input.protocol()).filter(|it| *it != Protocol::OpenAi);
        let PromptInput {
            variables,
            history,
            messages,
            section,
            pass,
            assembly,
            mut parameters,
            ..
        } = input;
        let tools = parameters.shift_remove("tools").and_then(|it| serde_json::from_value(it).ok());
        Self {
            variables,
            section,
            history,
            messages,
            pass: Some(pass).filter(|pass| *pass != Pass::First),
            assembly: Some(assembly).filter(|given| *given != AssemblyRequest::default()),
            tools: tools.unwrap_or_default(),
            parameters,
            protocol,
            expect,
            family: quality(),
            package: None,
            must_hold: None,
            cells: false,
            numbers: Object::new(),
        }
    }

    /// A case keeps the origin and the mark of the request with its input, in whichever file it
    /// comes back. Otherwise an erasure would miss it, and a candidate could lose it.
    pub fn inherit(new: &mut [Self], earlier: &[Self]) {
        let copied = earlier.iter().filter(|it| it.package.is_some());
        let by_input: HashMap<Digest, &Self> = copied.map(|it| (it.input_digest(), it)).collect();
        for case in new.iter_mut().filter(|_| !by_input.is_empty()) {
            if let Some(old) = by_input.get(&case.input_digest()) {
                case.package = case.package.take().or_else(|| old.package.clone());
                case.must_hold = case.must_hold.or(old.must_hold);
            }
        }
    }

    /// `cases` and those of `new` that it lacks. What `new` expects of an input takes the place of
    /// what was expected before.
    pub fn joined(cases: Vec<Self>, mut new: Vec<Self>) -> Vec<Self> {
        Self::inherit(&mut new, &cases);
        let inputs: HashSet<Digest> = new.iter().map(Self::input_digest).collect();
        let wanted: HashSet<Digest> = new.iter().map(Self::digest).collect();
        let stays =
            |old: &Self| wanted.contains(&old.digest()) || !inputs.contains(&old.input_digest());
        let mut joined: Vec<Self> = cases.into_iter().filter(stays).collect();
        let mut known: HashSet<Digest> = joined.iter().map(Self::digest).collect();
        joined.extend(new.into_iter().filter(|case| known.insert(case.digest())));
        joined
    }

    pub fn must_hold(&self) -> bool {
        self.must_hold.unwrap_or(self.package.is_some())
    }

    /// The same for the same input, however its variables are ordered or spelt, and as cells too.
    pub fn input_digest(&self) -> Digest {
        let as_cell =
            |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let variables =
            self.variables.iter().map(|(name, it)| (spelling(name), as_cell(it).into()));
        let mut input = PromptInput { protocol: None, ..self.input_with(variables.collect()) };
        // A table has no place for the caller's other options.
        input.parameters.retain(|name, _| name == "tools");
        input.variables.sort_keys();
        Digest::of(serde_json::to_vec(&input).unwrap_or_default())
    }

    pub fn input(&self) -> PromptInput {
        self.input_with(self.variables.clone())
    }

    fn input_with(&self, variables: Object) -> PromptInput {
        let protocol = self.protocol.unwrap_or_default();
        // As in a prompt's front matter, a function may stand bare.
        let tool = |tool: &Object| match protocol == Protocol::OpenAi && !tool.contains_key("type")
        {
            true => json!({ "type": "function", "function": tool }),
            false => json!(tool),
        };
        let mut parameters = self.parameters.clone();
        if !self.tools.is_empty() {
            parameters.insert("tools".to_owned(), self.tools.iter().map(tool).collect());
        }
        PromptInput {
            variables,
            history: self.history.clone(),
            messages: self.messages.clone(),
            section: self.section.clone(),
            pass: self.pass.unwrap_or_default(),
            assembly: self.assembly.clone().unwrap_or_default(),
            protocol: Some(protocol),
            parameters,
        }
    }

    fn validate(&self) -> Result<(), InputError> {
        let fields = Protocol::all().flat_map(|it| [it.spec().system_field, it.spec().turns_field]);
        let mut elsewhere = fields.chain(["model", "stream", "stream_options", "tools"]);
        if let Some(name) = elsewhere.find(|name| self.parameters.contains_key(*name)) {
            return Err(InputError::new(format!("`parameters` cannot set `{name}`")));
        }
        if has_hosted_tools(&self.input_with(Object::new()).parameters) {
            let why = "the provider would run this case's tools itself, in every evaluation";
            return Err(InputError::new(why));
        }
        self.expect.validate()
    }

    /// The input as people read it: a line for each variable and message.
    pub fn gist(&self) -> String {
        let turn = |turn: &Message| match turn.text() {
            // A call, a result or a picture.
            text if text.is_empty() => {
                format!("{}: {}", turn.role(), excerpt(&json!(turn).to_string(), 300))
            }
            text => format!("{}: {text}", turn.role()),
        };
        let variables =
            self.variables.iter().map(|(name, it)| format!("{name}: {}", python_str(it)));
        let lines = self.history.iter().map(turn).chain(variables);
        lines.chain(self.messages.iter().map(turn)).collect::<Vec<_>>().join("\n")
    }

    /// Leaves out `cells`, so that a case is the same in a table and in JSON Lines.
    pub fn digest(&self) -> Digest {
        if self.cells {
            return Self { cells: false, ..self.clone() }.digest();
        }
        Digest::of(serde_json::to_vec(self).unwrap_or_default())
    }
}

/// Cases that are known to be runnable.
#[derive(Debug, Clone, PartialEq)]
pub struct Suite(Vec<Case>);

impl Suite {
    /// An error gives the case's place in the list as its line.
    pub fn new(cases: Vec<Case>, limits: &Limits) -> Result<Self, InputError> {
        let most = limits.suite_cases;
        if cases.is_empty() {
            return Err(InputError::new("the suite has no cases"));
        }
        if cases.len() > most {
            let message =
                format!("the suite is over the limit of {most} cases (limits.suite-cases)");
            return Err(InputError::new(message).on_line(most + 1));
        }
        for (place, case) in (1..).zip(&cases) {
            case.validate().map_err(|error| error.on_line(place))?;
        }
        Ok(Self(cases))
    }

    /// Each case comes with its line in a file, for errors.
    pub fn from_rows(rows: Vec<(usize, Case)>, limits: &Limits) -> Result<Self, InputError> {
        let (lines, cases): (Vec<usize>, Vec<Case>) = rows.into_iter().unzip();
        Self::new(cases, limits)
            .map_err(|error| InputError { line: error.line.map(|place| lines[place - 1]), ..error })
    }

    pub fn cases(&self) -> &[Case] {
        &self.0
    }

    pub fn into_cases(self) -> Vec<Case> {
        self.0
    }

    /// Covers the cases but not their order, so sorting a spreadsheet voids no evaluation.
    pub fn hash(&self) -> Digest {
        let mut lines: Vec<String> =
            self.0.iter().map(|case| format!("{}\n", case.digest())).collect();
        lines.sort_unstable();
        Digest::of(lines.concat())
    }

    /// How many of the earlier cases this suite has altered or removed.
    pub fn lost_from(&self, earlier: &[Case]) -> usize {
        let mut kept: HashMap<Digest, usize> = HashMap::new();
        self.0.iter().for_each(|case| *kept.entry(case.digest()).or_default() += 1);
        let mut take = |case: &Case| {
            kept.get_mut(&case.digest()).filter(|left| **left > 0).map(|left| *left -= 1)
        };
        earlier.iter().filter(|case| take(case).is_none()).count()
    }
}

impl SuiteUpload {
    /// One that changes nothing.
    pub fn of(key: &PromptKey) -> Self {
        Self { prompt_key: key.clone(), cases: None, policy: None, pulled: None, overwrite: false }
    }

    /// A misspelt PROMPT_INJECTION would count as quality, where a few failures pass.
    pub fn unknown_families(&self) -> BTreeSet<&str> {
        let known = [QUALITY, PROMPT_INJECTION, "TOOL_MISUSE", "MEMORY_POISONING"];
        let families = self.cases.iter().flatten().map(|case| case.family.as_str());
        let required = self.policy.iter().flat_map(|policy| &policy.required_families);
        let known: Vec<&str> = required.map(Family::as_str).chain(known).collect();
        families.filter(|family| !known.contains(family)).collect()
    }
}

/// A key's cases and policy in a push. What is left out stays as it is.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct SuiteUpload {
    pub prompt_key: PromptKey,
    pub cases: Option<Vec<Case>>,
    pub policy: Option<Policy>,
    /// The last of the console's edits that the workspace has pulled.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pulled: Option<String>,
    /// Undo the later ones too.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub overwrite: bool,
}

/// `Order ID`, `order-id` and `order_id` are one name to whoever types a header.
pub(super) fn spelling(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

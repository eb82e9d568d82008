use std::collections::{BTreeSet, HashMap, HashSet};

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};

use super::{Expectation, Policy};
use crate::input::from_json_lines;
use crate::runtime::{AssemblyRequest, Message, Pass, PromptInput};
use crate::text::python_str;
use crate::{Digest, InputError, Limits, Object, PromptKey};

pub const QUALITY: &str = "QUALITY";
pub const PROMPT_INJECTION: &str = "PROMPT_INJECTION";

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
    pub expect: Expectation,
    #[serde(default = "quality", deserialize_with = "family")]
    pub family: String,
    /// The sealed package that it was made from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub package: Option<String>,
}

/// A scenario family, however it was spelt.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(from = "String")]
pub struct Family(String);

impl Family {
    /// Those that are required unless someone says otherwise.
    pub fn usual() -> Vec<Self> {
        [QUALITY, PROMPT_INJECTION].map(|name| Self(name.to_owned())).into()
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl From<String> for Family {
    fn from(typed: String) -> Self {
        Self(family_name(&typed))
    }
}

fn quality() -> String {
    QUALITY.to_owned()
}

fn family<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    Ok(family_name(&Option::<String>::deserialize(deserializer)?.unwrap_or_default()))
}

/// `prompt injection` must not become a family of its own that no rule looks at.
pub(super) fn family_name(typed: &str) -> String {
    match typed.trim() {
        "" => quality(),
        name => name.to_uppercase().replace([' ', '-'], "_"),
    }
}

impl Case {
    /// A QUALITY case.
    pub fn new(input: PromptInput, expect: Expectation) -> Self {
        let PromptInput { variables, history, messages, section, pass, assembly, .. } = input;
        Self {
            variables,
            section,
            history,
            messages,
            pass: Some(pass).filter(|pass| *pass != Pass::First),
            assembly: Some(assembly).filter(|given| *given != AssemblyRequest::default()),
            expect,
            family: quality(),
            package: None,
        }
    }

    /// `cases` and those of `new` that it lacks. A package's new case takes the place of its old one.
    pub fn joined(mut cases: Vec<Self>, new: Vec<Self>) -> Vec<Self> {
        let known: HashSet<Digest> = cases.iter().map(Self::digest).collect();
        let new: Vec<Self> = new.into_iter().filter(|it| !known.contains(&it.digest())).collect();
        let packages: HashSet<&String> = new.iter().flat_map(|case| &case.package).collect();
        cases.retain(|case| case.package.as_ref().is_none_or(|id| !packages.contains(id)));
        cases.into_iter().chain(new).collect()
    }

    pub fn input(&self) -> PromptInput {
        PromptInput {
            variables: self.variables.clone(),
            history: self.history.clone(),
            messages: self.messages.clone(),
            section: self.section.clone(),
            pass: self.pass.unwrap_or_default(),
            assembly: self.assembly.clone().unwrap_or_default(),
            ..PromptInput::default()
        }
    }

    /// The input as people read it: a line for each variable and message.
    pub fn gist(&self) -> String {
        let turn = |turn: &Message| format!("{}: {}", turn.role(), turn.text());
        let variables =
            self.variables.iter().map(|(name, it)| format!("{name}: {}", python_str(it)));
        let lines = self.history.iter().map(turn).chain(variables);
        lines.chain(self.messages.iter().map(turn)).collect::<Vec<_>>().join("\n")
    }

    pub fn digest(&self) -> Digest {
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
            case.expect.validate().map_err(|error| error.on_line(place))?;
        }
        Ok(Self(cases))
    }

    /// Each case comes with its line in a file, for errors.
    pub fn from_rows(rows: Vec<(usize, Case)>, limits: &Limits) -> Result<Self, InputError> {
        let (lines, cases): (Vec<usize>, Vec<Case>) = rows.into_iter().unzip();
        Self::new(cases, limits)
            .map_err(|error| InputError { line: error.line.map(|place| lines[place - 1]), ..error })
    }

    pub fn from_json_lines(text: &str, limits: &Limits) -> Result<Self, InputError> {
        Self::from_rows(from_json_lines(text)?, limits)
    }

    pub fn from_csv(text: &str, policy: &Policy, limits: &Limits) -> Result<Self, InputError> {
        Self::from_rows(super::read_table(text, &policy.columns)?, limits)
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

//! A suite has two homes, the workspace and the server. What the console changed must reach the
//! first before a push may undo it.

use std::collections::{BTreeSet, HashSet};

use engine::input::{from_borrowed, from_embedded_json};
use engine::text::{json_field, quoted_list};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::ExpectedCall;
use super::{Case, Expectation, Policy, SuiteUpload};
use crate::evidence::Package;
use crate::{Digest, InputError};

/// The cases that were added or removed, and the rules that were set, by one edit or by several.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct EditedParts {
    pub cases: HashSet<Digest>,
    pub rules: BTreeSet<String>,
}

impl EditedParts {
    /// What `upload` changes in a suite.
    pub fn by(upload: &SuiteUpload, cases: &[Case], policy: &Policy) -> Self {
        let digests = |cases: &[Case]| cases.iter().map(Case::digest).collect::<HashSet<_>>();
        let cases = upload.cases.as_ref().map(|new| &digests(new) ^ &digests(cases));
        let rules = upload.policy.iter().flat_map(|new| new.rules_unlike(policy)).collect();
        Self { cases: cases.unwrap_or_default(), rules }
    }

    pub fn is_empty(&self) -> bool {
        self.cases.is_empty() && self.rules.is_empty()
    }

    pub fn and(mut self, other: Self) -> Self {
        self.cases.extend(other.cases);
        self.rules.extend(other.rules);
        self
    }

    /// In words, what both have touched.
    pub fn clash(&self, other: &Self) -> Option<String> {
        let cases = self.cases.intersection(&other.cases).count();
        let rules = quoted_list(self.rules.intersection(&other.rules));
        let parts = [(cases > 0, format!("{cases} case(s)")), (!rules.is_empty(), rules)];
        let parts = parts.into_iter().filter_map(|(applies, text)| applies.then_some(text));
        parts.reduce(|cases, rules| format!("{cases} and {rules}"))
    }
}

/// A suite as the server has it, and what the console has touched since a workspace last pulled.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SuiteChanges {
    pub cases: Vec<Case>,
    pub policy: Policy,
    pub touched: EditedParts,
    /// What a later push names as `pulled`.
    pub last_edit: Option<String>,
}

impl Case {
    /// A case with a package's input. It expects the decision that was given, or `expected`.
    /// `field` is where the package's bundle has its decision, if not in the whole answer.
    pub fn from_package(
        package: &Package,
        field: Option<&str>,
        expected: Option<&str>,
    ) -> Result<Self, InputError> {
        let no_input = || InputError::new("this package keeps hashes only, so it has no input");
        let content = package.content.as_ref().ok_or_else(no_input)?;
        let given = Some(content.answer_text.trim());
        let given = given.filter(|text| package.outcome.error.is_none() && !text.is_empty());
        let calls = given.filter(|_| expected.is_none()).and_then(ExpectedCall::all_of);
        let expect = match field {
            _ if calls.is_some() => Some(Expectation { calls, ..Expectation::default() }),
            None => expected.or(given).map(Expectation::equals),
            Some(field) => {
                let answer = given.and_then(|text| from_embedded_json::<Value>(text).ok());
                let decided = answer.as_ref().and_then(|answer| json_field(answer, field));
                let typed = expected.map(|text| match decided {
                    Some(Value::String(_)) => text.into(),
                    _ => from_embedded_json(text).unwrap_or_else(|_| text.into()),
                });
                typed.or(decided.cloned()).map(|value| Expectation {
                    json_field: [(field.to_owned(), value)].into(),
                    ..Expectation::default()
                })
            }
        };
        let undecided = || InputError::new("this package has no decision; say what is expected");
        let case = Self::new(from_borrowed(&content.input)?, expect.ok_or_else(undecided)?);
        Ok(Self { package: Some(package.package_id.clone()), ..case })
    }
}

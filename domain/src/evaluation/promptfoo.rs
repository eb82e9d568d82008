//! Results that promptfoo measured. Its prompt ids are no content hashes, so a row belongs to a
//! bundle only if the bundle renders the row's variables to the very messages that were sent.

use std::collections::BTreeMap;

use engine::bundle::Bundle;
use engine::input::{from_embedded_json, null_as_default};
use engine::prepare::{PromptInput, prepare};
use engine::prompt::{Message, family_name};
use engine::text::{excerpt, quoted_list};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::result::EMPTY;
use super::{Attempt, Case, CaseResult, Expectation, Grade, Import};
use crate::{Digest, Limits, Object, PromptKey, Scope, Version};

const FILE_VERSIONS: [u32; 2] = [2, 3];
/// The `failureReason` of a row that got no answer.
const PROVIDER_ERROR: u8 = 2;
/// How the names of the assertions that a model decides begin.
const MODEL_GRADED: [&str; 12] = [
    "llm-rubric",
    "model-graded",
    "g-eval",
    "factuality",
    "answer-relevance",
    "context-",
    "conversation-relevance",
    "search-rubric",
    "select-best",
    "classifier",
    "moderation",
    "promptfoo:redteam",
];

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct ImportRequest {
    #[serde(default, deserialize_with = "null_as_default")]
    pub registry_scope: Scope,
    pub prompt_key: PromptKey,
    pub prompt_version: Version,
    /// An id or a label, for a file in which several providers answered the prompt.
    pub provider: Option<String>,
    pub promptfoo: PromptfooFile,
}

/// The part of `promptfoo eval --output results.json` that matters. Written out again, it is a
/// small part of the file, and holds none of its configuration.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct PromptfooFile {
    results: Results,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
struct Results {
    version: u32,
    results: Vec<PromptfooRow>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct PromptfooRow {
    prompt_idx: usize,
    test_idx: usize,
    provider: PromptfooProvider,
    prompt: SentPrompt,
    #[serde(default, deserialize_with = "null_as_default")]
    vars: Object,
    #[serde(default, deserialize_with = "null_as_default")]
    test_case: Test,
    response: Option<Response>,
    grading_result: Option<Grading>,
    success: bool,
    error: Option<String>,
    failure_reason: Option<u8>,
    latency_ms: Option<f64>,
    cost: Option<f64>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
struct PromptfooProvider {
    id: String,
    label: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
struct SentPrompt {
    /// Rendered.
    raw: String,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
struct Test {
    #[serde(deserialize_with = "null_as_default")]
    assert: Vec<Assertion>,
    #[serde(deserialize_with = "null_as_default")]
    metadata: TestMetadata,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
struct TestMetadata {
    family: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
struct Assertion {
    #[serde(rename = "type")]
    kind: String,
    weight: Option<f64>,
    /// The members of an `assert-set`.
    #[serde(default, deserialize_with = "null_as_default")]
    assert: Vec<Assertion>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
struct Response {
    #[serde(default)]
    output: Value,
    cached: Option<bool>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
struct Grading {
    reason: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum ImportError {
    #[error("the results have version {0}; promptgate reads versions 2 and 3")]
    Version(u32),
    #[error("the file has no rows{0}")]
    NoRows(String),
    #[error("no prompt in the file is this bundle. In the nearest, {0}")]
    OtherText(String),
    #[error(
        "{0}. promptfoo sent what is behind that path, and the results hold only the path; \
         write the value itself into the test, and run promptfoo again"
    )]
    PathForValue(String),
    #[error("several providers answered this prompt; name one of {0}")]
    Ambiguous(String),
    #[error("no row of this prompt has an assertion, so none could have failed")]
    NoAssertions,
}

impl ImportError {
    pub fn code(&self) -> &'static str {
        match self {
            Self::OtherText(_) => "RESULTS_NOT_FOR_BUNDLE",
            _ => "RESULTS_UNUSABLE",
        }
    }
}

/// The rows of one bundle.
#[derive(Debug)]
pub struct MatchedResults {
    pub provider: String,
    pub import: Import,
    pub results: Vec<CaseResult>,
}

/// One prompt on one provider, by test.
type RowsByTest<'a> = Vec<&'a PromptfooRow>;

impl PromptfooFile {
    /// Pairs the rows with those of the `live` bundle, if the same provider answered that too.
    pub fn bind(
        &self,
        (bundle, live): (&Bundle, Option<&Bundle>),
        provider: Option<&str>,
        limits: &Limits,
    ) -> Result<MatchedResults, ImportError> {
        let columns = self.columns(provider)?;
        let own = column_of(&columns, bundle, limits)?;
        let provider = &own[0].provider;
        let theirs = columns.iter().find(|column| {
            column[0].prompt_idx != own[0].prompt_idx
                && column[0].provider == *provider
                && live.is_some_and(|live| difference(column, live, limits).is_none())
        });
        let theirs = theirs.into_iter().flatten().filter(|row| row.can_fail());
        let theirs: BTreeMap<usize, &PromptfooRow> =
            theirs.map(|row| (row.test_idx, *row)).collect();

        let counted: RowsByTest<'_> = own.iter().copied().filter(|row| row.can_fail()).collect();
        if counted.is_empty() {
            return Err(ImportError::NoAssertions);
        }
        let result = |(number, row): (usize, &&PromptfooRow)| CaseResult {
            fallbacks: Default::default(),
            number,
            probe: false,
            case: Case {
                family: family_name(row.test_case.metadata.family.as_deref().unwrap_or_default()),
                ..Case::new(row.input(), Expectation::default())
            },
            candidate: Attempt { sent: row.sent(bundle, limits), ..row.attempt() },
            live: theirs.get(&row.test_idx).filter(|it| it.vars == row.vars).map(|it| it.attempt()),
        };
        let cached =
            |row: &&&PromptfooRow| row.response.as_ref().is_some_and(|it| it.cached == Some(true));
        Ok(MatchedResults {
            provider: excerpt(&provider.id, 200),
            import: Import {
                tool: "promptfoo".to_owned(),
                rows_without_assertions: own.len() - counted.len(),
                cached_rows: counted.iter().filter(cached).count(),
            },
            results: (1..).zip(&counted).map(result).collect(),
        })
    }

    fn columns(&self, provider: Option<&str>) -> Result<Vec<RowsByTest<'_>>, ImportError> {
        if !FILE_VERSIONS.contains(&self.results.version) {
            return Err(ImportError::Version(self.results.version));
        }
        let wanted = |PromptfooRow { provider: it, .. }: &&PromptfooRow| {
            provider.is_none_or(|name| it.id == name || it.label.as_deref() == Some(name))
        };
        let mut columns: BTreeMap<_, RowsByTest<'_>> = BTreeMap::new();
        for row in self.results.results.iter().filter(wanted) {
            columns.entry((row.prompt_idx, &row.provider.id)).or_default().push(row);
        }
        columns.values_mut().for_each(|column| column.sort_by_key(|row| row.test_idx));
        if columns.is_empty() {
            let of = provider.map(|name| format!(" of the provider {}", quoted_list([name])));
            return Err(ImportError::NoRows(of.unwrap_or_default()));
        }
        Ok(columns.into_values().collect())
    }
}

fn column_of<'c, 'r>(
    columns: &'c [RowsByTest<'r>],
    bundle: &Bundle,
    limits: &Limits,
) -> Result<&'c RowsByTest<'r>, ImportError> {
    let (mut fitting, mut differences) = (Vec::new(), Vec::new());
    for column in columns {
        match difference(column, bundle, limits) {
            None => fitting.push(column),
            Some(difference) => differences.push(difference),
        }
    }
    match fitting[..] {
        [] => {
            let mut rows = columns.iter().flatten();
            if let Some(path) = rows.find_map(|row| row.path_for_value(bundle)) {
                return Err(ImportError::PathForValue(path));
            }
            let nearest = differences.into_iter().max().map(|(_, how)| how);
            Err(ImportError::OtherText(nearest.unwrap_or_default()))
        }
        [first, ..] if fitting.iter().all(|it| it[0].provider == first[0].provider) => Ok(first),
        _ => {
            let names =
                fitting.iter().map(|it| &it[0].provider).map(|PromptfooProvider { id, label }| {
                    label.as_ref().filter(|label| !label.is_empty()).unwrap_or(id)
                });
            Err(ImportError::Ambiguous(quoted_list(names.take(20))))
        }
    }
}

/// How many rows and characters agree before the first difference, and what that is.
fn difference(
    column: &[&PromptfooRow],
    bundle: &Bundle,
    limits: &Limits,
) -> Option<([usize; 2], String)> {
    column.iter().enumerate().find_map(|(rows, row)| {
        let (chars, how) = row.difference(bundle, limits)?;
        Some(([rows, chars], format!("test {} {how}", row.test_idx.saturating_add(1))))
    })
}

impl PromptfooRow {
    fn input(&self) -> PromptInput {
        PromptInput { variables: self.vars.clone(), ..PromptInput::default() }
    }

    /// Names a variable of the bundle whose value promptfoo loaded from elsewhere.
    fn path_for_value(&self, bundle: &Bundle) -> Option<String> {
        fn path(value: &Value) -> Option<&str> {
            match value {
                Value::Array(items) => items.iter().find_map(path),
                Value::Object(fields) => fields.values().find_map(path),
                _ => value
                    .as_str()
                    .filter(|it| it.starts_with("file://") || it.starts_with("package:")),
            }
        }
        let mut paths = self.vars.iter().filter_map(|(name, value)| Some((name, path(value)?)));
        let (name, path) =
            paths.find(|(name, _)| bundle.variables().iter().any(|it| it.name == **name))?;
        let (test, path) = (self.test_idx.saturating_add(1), excerpt(path, 100));
        Some(format!("in test {test} the variable `{name}` is {path}"))
    }

    fn difference(&self, bundle: &Bundle, limits: &Limits) -> Option<(usize, String)> {
        let ours = match prepare(bundle, &self.input(), limits) {
            Ok(prepared) => prepared.messages(),
            Err(error) => return Some((0, format!("does not render: {error}"))),
        };
        // Plain text has no role, so it can stand for a prompt of one message, whichever that is.
        let role = ours.first().filter(|_| ours.len() == 1).map_or("user", Message::role);
        let theirs: Vec<Message> = from_embedded_json(&self.prompt.raw)
            .unwrap_or_else(|_| vec![Message::new(role, &self.prompt.raw)]);
        let [ours, theirs] = [&ours, &theirs].map(|messages| {
            let turn = |it: &Message| (it.role().to_owned(), it.text().trim().to_owned());
            messages.iter().map(turn).collect::<Vec<_>>()
        });
        if ours == theirs {
            return None;
        }
        let [ours, theirs] = [ours, theirs].map(|turns| {
            turns.iter().map(|(role, text)| format!("[{role}] {text} ")).collect::<String>()
        });
        let same = ours.chars().zip(theirs.chars()).take_while(|(a, b)| a == b).count();
        let [ours, theirs] = [ours, theirs]
            .map(|text| text.chars().skip(same.saturating_sub(20)).take(70).collect::<String>());
        Some((same, format!("sent {theirs:?} where the bundle renders {ours:?}")))
    }

    /// promptfoo passes a row with no assertion, and an assertion of weight 0.
    fn can_fail(&self) -> bool {
        self.has_assertion(&|_| true)
    }

    fn has_assertion(&self, wanted: &dyn Fn(&str) -> bool) -> bool {
        fn any(list: &[Assertion], wanted: &dyn Fn(&str) -> bool) -> bool {
            list.iter().filter(|it| it.weight != Some(0.0)).any(|it| match it.kind.as_str() {
                "assert-set" => any(&it.assert, wanted),
                kind => wanted(kind.trim_start_matches("not-")),
            })
        }
        any(&self.test_case.assert, wanted)
    }

    fn sent(&self, bundle: &Bundle, limits: &Limits) -> Option<Digest> {
        let messages = prepare(bundle, &self.input(), limits).ok()?.messages();
        serde_json::to_vec(&messages).ok().map(Digest::of)
    }

    fn attempt(&self) -> Attempt {
        let grading = self.grading_result.as_ref();
        let Some(grading) = grading.filter(|_| self.failure_reason != Some(PROVIDER_ERROR)) else {
            return Attempt::error(excerpt(self.error.as_deref().unwrap_or("not graded"), 1000));
        };
        let text = |output: &Value| output.as_str().map_or_else(|| output.to_string(), Into::into);
        let answer =
            self.response.as_ref().map(|it| &it.output).filter(|it| !it.is_null()).map(text);
        // Silence meets `not-contains`. Only an `equals` that it passed can have asked for it.
        let is_silent = answer.as_ref().is_none_or(|answer| answer.trim().is_empty())
            && !self
                .test_case
                .assert
                .iter()
                .any(|it| it.kind == "equals" && it.weight != Some(0.0));
        let reason = match self.success {
            true => is_silent.then(|| EMPTY.to_owned()),
            false => grading.reason.as_ref().map(|it| excerpt(it, 1000)),
        };
        Attempt {
            grade: if self.success && !is_silent { Grade::Passed } else { Grade::Failed },
            answer,
            reason,
            latency_ms: self.latency_ms.unwrap_or_default() as u64,
            // promptfoo writes 0 for a model whose price it does not know.
            cost: self.cost.filter(|dollars| *dollars > 0.0),
            model_labelled: self
                .has_assertion(&|kind| MODEL_GRADED.iter().any(|start| kind.starts_with(start))),
            ..Attempt::error("")
        }
    }
}

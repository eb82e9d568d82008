//! A run as a file for another tool. In each format, what users and models wrote stays text.

use std::sync::LazyLock;

use csv::{QuoteStyle, WriterBuilder};
use engine::text::{excerpt, fixed_pattern};
use regex::Regex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Attempt, CaseResult, EvaluationReport, Grade, Shift};
use crate::InputError;
use crate::language::Phrase;

const MARKDOWN_ROWS: usize = 20;
const MARKDOWN_CHARS: usize = 80;

/// A cell can also start after a separator that the reader's spreadsheet prefers to the comma.
static FORMULA: LazyLock<Regex> =
    LazyLock::new(|| fixed_pattern(r#"(^|[;\t\r\n])([ "]*[=+\-@＝＋－＠])"#));

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ReportFormat {
    Junit,
    Markdown,
    Csv,
}

impl ReportFormat {
    pub fn write(
        self,
        run: &EvaluationReport,
        results: &[CaseResult],
    ) -> Result<String, InputError> {
        match self {
            Self::Junit => Ok(junit(run, results)),
            Self::Markdown => Ok(markdown(run, results)),
            Self::Csv => table(results),
        }
    }
}

fn junit(run: &EvaluationReport, results: &[CaseResult]) -> String {
    let (key, version) = (&run.evaluation.prompt_key, &run.evaluation.candidate.prompt_version);
    let test = |class: &str, name: &str, ms: u64, grade: Grade, why: &str, output: &str| {
        let fault = match grade {
            Grade::Passed => String::new(),
            Grade::Failed => format!(r#"<failure message="{}"/>"#, xml(why)),
            Grade::Error => format!(r#"<error message="{}"/>"#, xml(why)),
        };
        let (class, seconds) = (xml(&format!("{key}.{class}")), ms as f64 / 1000.0);
        format!(
            "    <testcase classname=\"{class}\" name=\"{name}\" time=\"{seconds:.3}\">\
             {fault}<system-out>{}</system-out></testcase>\n",
            xml(output)
        )
    };
    let verdict = match (run.passed, &run.evidence) {
        (true, _) => Grade::Passed,
        (false, Some(_)) => Grade::Failed,
        (false, None) => Grade::Error,
    };
    let findings = run.evidence.iter().flat_map(|evidence| evidence.findings());
    let findings: String = findings.map(|(name, text)| format!("{name}: {text}\n")).collect();
    let mut tests = test("gate", "verdict", 0, verdict, &run.verdict(), &findings);
    for result @ CaseResult { case, candidate, .. } in results {
        let answer = candidate.answer.as_deref().unwrap_or_default();
        let (ms, grade) = (candidate.latency_ms, candidate.grade);
        tests += &test(&case.family, &result.name(), ms, grade, &reason(candidate), answer);
    }
    let grades = || results.iter().map(|result| result.candidate.grade).chain([verdict]);
    let [failures, errors] =
        [Grade::Failed, Grade::Error].map(|grade| grades().filter(|it| *it == grade).count());
    let (name, count) = (xml(&format!("{key} {version}")), grades().count());
    let totals =
        format!(r#"name="{name}" tests="{count}" failures="{failures}" errors="{errors}""#);
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {totals}>\n  \
         <testsuite {totals}>\n{tests}  </testsuite>\n</testsuites>\n"
    )
}

fn reason(attempt: &Attempt) -> String {
    let label = if attempt.model_labelled { "model-labelled: " } else { "" };
    format!("{label}{}", attempt.reason.as_deref().unwrap_or_default())
}

fn xml(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '<' | '>' | '&' | '"' | '\t' | '\n' | '\r' => escaped += &format!("&#{};", c as u32),
            // XML 1.0 has no way to write these.
            '\0'..='\x1f' | '\u{fffe}' | '\u{ffff}' => escaped.push('\u{fffd}'),
            _ => escaped.push(c),
        }
    }
    escaped
}

fn markdown(run: &EvaluationReport, results: &[CaseResult]) -> String {
    let (key, version) = (&run.evaluation.prompt_key, &run.evaluation.candidate.prompt_version);
    let mut page =
        format!("### `{key}` `{version}`: {}\n\n{}\n", run.outcome(), prose(&run.verdict()));
    page.extend(run.caveat().map(|caveat| format!("\n{}\n", prose(&caveat))));
    if let Some(evidence) = &run.evidence {
        page += "\n| Measure | Result |\n|---|---|\n";
        let row = |(name, text): (Phrase, Phrase)| format!("| {name} | {} |\n", prose(&text));
        page.extend(evidence.findings().into_iter().map(row));
    }
    type Wanted = fn(&CaseResult) -> bool;
    let groups: [(&str, Wanted); 3] = [
        ("Lost against the live version", |it| it.shift() == Some(Shift::Lost)),
        ("Won against the live version", |it| it.shift() == Some(Shift::Won)),
        ("Other misses", |it| it.shift().is_none() && it.candidate.grade != Grade::Passed),
    ];
    for (title, wanted) in groups {
        let rows: Vec<&CaseResult> = results.iter().filter(|result| wanted(result)).collect();
        if rows.is_empty() {
            continue;
        }
        page += &format!("\n#### {title} ({})\n\n", rows.len());
        page += "| Case | Input | This version | Live version |\n|---|---|---|---|\n";
        for result in rows.iter().take(MARKDOWN_ROWS) {
            let (input, ours) = (code(&result.case.gist()), answer_cell(&result.candidate));
            let theirs = result.live.as_ref().map(answer_cell).unwrap_or_default();
            page += &format!("| {} | {input} | {ours} | {theirs} |\n", result.name());
        }
        if rows.len() > MARKDOWN_ROWS {
            page += &format!("\nAnd {} more.\n", rows.len() - MARKDOWN_ROWS);
        }
    }
    let (id, hash) = (&run.evaluation.evaluation_id, run.evaluation.candidate.bundle_hash.short());
    page + &format!("\nRun `{id}` of bundle `{hash}`.\n")
}

fn answer_cell(attempt: &Attempt) -> String {
    let label = if attempt.model_labelled { " (model-labelled)" } else { "" };
    let text = attempt.answer.as_ref().or(attempt.reason.as_ref());
    format!("{}{label} {}", attempt.grade, code(text.map_or("", String::as_str)))
}

/// In a code span nothing links, mentions or formats. Only these signs could end it, or its cell.
fn code(text: &str) -> String {
    let text = excerpt(text, MARKDOWN_CHARS).replace(char::is_control, " ");
    format!("` {} `", text.replace('`', "'").replace('|', "¦"))
}

/// Our own sentences, which may quote a name or a provider's error.
fn prose(text: &str) -> String {
    let escape = |c: char| match c {
        '<' | '[' | '|' | '@' | '$' | '\\' => format!("&#{};", c as u32),
        _ if c.is_control() => " ".to_owned(),
        _ => c.to_string(),
    };
    text.chars().map(escape).collect()
}

fn table(results: &[CaseResult]) -> Result<String, InputError> {
    let mut file = WriterBuilder::new().quote_style(QuoteStyle::Always).from_writer(Vec::new());
    let side = ["grade", "passes", "answer", "reason", "latency_ms"];
    let header = ["case", "family", "input", "flipped"].into_iter().chain(side).map(str::to_owned);
    file.write_record(header.chain(side.map(|name| format!("live_{name}"))))
        .map_err(InputError::new)?;
    let cells = |attempt: &Attempt| {
        [
            attempt.grade.to_string(),
            attempt.passes().to_string(),
            attempt.answer.clone().unwrap_or_default(),
            reason(attempt),
            attempt.latency_ms.to_string(),
        ]
    };
    for result @ CaseResult { case, candidate, live, .. } in results {
        let flipped = result.shift().map(|shift| shift.to_string()).unwrap_or_default();
        let row = [result.name(), case.family.clone(), case.gist(), flipped].into_iter();
        let row = row.chain(cells(candidate)).chain(live.as_ref().map(cells).unwrap_or_default());
        let inert = row.map(|cell| FORMULA.replace_all(&cell, "${1}'${2}").into_owned());
        file.write_record(inert).map_err(InputError::new)?;
    }
    let bytes = file.into_inner().map_err(InputError::new)?;
    // Without the mark, Excel reads UTF-8 as the local code page.
    Ok(format!("\u{feff}{}", String::from_utf8_lossy(&bytes)))
}

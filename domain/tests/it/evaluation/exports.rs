use domain::Digest;
use domain::evaluation::{Attempt, Case, CaseResult, Policy, ReportFormat};
use engine::protocol::Completion;
use serde_json::json;

use crate::support::*;

/// A run whose one case the candidate lost, with `text` as its input and its answer.
fn exported(format: ReportFormat, text: &str) -> String {
    let case: Case = typed(json!({ "variables": { text: 1 }, "expect": { "equals": "right" } }));
    let answer = |text: &str| {
        Attempt::judge(&case, Completion { text: text.into(), usage: None, finish: None }, 5)
    };
    let (candidate, live) = (answer(text), Some(answer("right")));
    let results = [CaseResult {
        number: 1,
        probe: false,
        candidate,
        live,
        case,
        fallbacks: Default::default(),
    }];
    let run = Policy::default().report(finished_run(Digest::of("bundle"), score(15)));
    format.write(&run, &results).unwrap()
}

#[test]
fn no_cell_of_the_csv_is_a_formula_whichever_separator_reads_it() {
    for text in
        ["=1+1", "+1", "-1", "@SUM(A1)", " =1", "\t=1", "\r=1", "a;=1", "a;\"=1", "a\n=1", "＝1"]
    {
        let file = exported(ReportFormat::Csv, text);
        for separator in *b",;\t" {
            let mut reader = csv::ReaderBuilder::new();
            let reader = reader.delimiter(separator).flexible(true).from_reader(file.as_bytes());
            for cell in reader
                .into_records()
                .flat_map(|row| Vec::from_iter(row.unwrap().iter().map(String::from)))
            {
                assert!(!cell.trim_start().starts_with(['=', '+', '-', '@', '＝']), "{cell:?}");
            }
        }
    }
    assert_says(exported(ReportFormat::Csv, "a-b, \"c\""), r#""LOST","FAILED","0","a-b, ""c""""#);
}

#[test]
fn junit_counts_the_verdict_and_the_cases_and_keeps_answers_as_text() {
    let xml = exported(ReportFormat::Junit, "</system-out>]]>&\0\u{1b}");
    assert_says(&xml, r#"tests="2" failures="2" errors="0""#);
    assert_says(&xml, "<failure message=\"Falls short: 75.0% passed");
    assert_says(&xml, "<system-out>&#60;/system-out&#62;]]&#62;&#38;\u{fffd}\u{fffd}</system-out>");
}

#[test]
fn in_markdown_an_answer_cannot_leave_its_code_span_or_its_cell() {
    let page = exported(ReportFormat::Markdown, "` @all |\n<img src=x>");
    assert_says(&page, "`v1`: FAILED");
    assert_says(&page, "| Quality | 15 of 20 passed (75.0%), 95% interval 53.1 to 88.8% |");
    assert_says(&page, "| FAILED ` ' @all ¦ <img src=x> ` | PASSED ` right ` |");
}

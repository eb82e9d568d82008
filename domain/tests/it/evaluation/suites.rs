use domain::evaluation::{Policy, Suite};
use domain::{InputError, Limits};
use serde_json::json;

use crate::support::*;

const BUG: &str = r#"{"variables": {"ticket": "It crashed"}, "expect": {"equals": "bug"}}"#;
const BILL: &str = r#"{"variables": {"ticket": "환불, please"}, "expect": {"equals": "billing"}}"#;

fn jsonl(lines: &[&str]) -> Result<Suite, InputError> {
    Suite::from_json_lines(&lines.join("\n"), &Limits::default())
}

fn csv(text: &str, policy: &str) -> Result<Suite, InputError> {
    Suite::from_csv(text, &Policy::from_yaml(policy).unwrap(), &Limits::default())
}

#[test]
fn json_lines_may_have_a_bom_crlf_and_blank_lines() {
    let suite = jsonl(&[&format!("\u{feff}{BUG}\r"), " \r", BILL, ""]).unwrap();
    let expected = json!([
        { "variables": { "ticket": "It crashed" }, "expect": { "equals": "bug" }, "family": "QUALITY" },
        { "variables": { "ticket": "환불, please" }, "expect": { "equals": "billing" }, "family": "QUALITY" },
    ]);
    assert_eq!(json!(suite.cases()), expected);
}

#[test]
fn a_bad_line_is_named() {
    for (line, cause) in [
        (r#"{"variables": "#, "EOF"),
        ("```json", "no comments or code fences"),
        (r#"{"variables": {}}"#, "missing field `expect`"),
        (r#"{"expect": {"equal": "a"}}"#, "expect.equal: "),
        (r#"{"expect": {"regex": "("}}"#, "regex: "),
    ] {
        let error = jsonl(&[BUG, "", line, BILL]).unwrap_err();
        assert_eq!(error.line, Some(3), "{error}");
        assert_says(error, cause);
    }
}

#[test]
fn a_suite_has_at_least_one_case_and_at_most_the_limit() {
    assert_says(jsonl(&[""]).unwrap_err(), "no cases");
    assert_says(csv("ticket,expected\n", "").unwrap_err(), "no cases");
    let limits = Limits { suite_cases: 2, ..Limits::default() };
    let of = |count| Suite::from_json_lines(&vec![BUG; count].join("\n"), &limits);
    assert_eq!(of(2).unwrap().cases().len(), 2);
    assert_says(of(3).unwrap_err(), "limits.suite-cases");
    let spaced = Suite::from_json_lines(&[BUG; 4].join("\n\n"), &limits);
    assert_eq!(spaced.unwrap_err().line, Some(5));
}

#[test]
fn a_csv_reads_the_same_however_a_spreadsheet_saved_it() {
    let expected = jsonl(&[BUG, BILL]).unwrap();
    for text in [
        "ticket,expected\nIt crashed,bug\n\"환불, please\",billing",
        "\u{feff}ticket,expected\r\nIt crashed,bug\r\n\"환불, please\",billing\r\n",
        "sep=;\nticket;expected\nIt crashed;bug\n환불, please;billing\n",
        "ticket\texpected\nIt crashed\tbug\n환불, please\tbilling\n",
        "Expected | ticket\nbug | It crashed\nbilling | 환불, please\n",
        "Tickets of May,,\n,,\n\nticket,expected,\nIt crashed,bug,\n,,\n\n\"환불, please\",billing,\n",
        "ticket;expected\nIt crashed;bug\nticket;expected\n환불, please;billing\n",
    ] {
        assert_eq!(csv(text, "").as_ref(), Ok(&expected), "{text:?}");
    }
}

#[test]
fn the_policy_renames_columns() {
    let policy = "columns: { text: ticket, category: expected }";
    assert_eq!(csv("Text,category\nIt crashed,bug", policy), jsonl(&[BUG]));
    let error = csv("body,category\nIt crashed,bug", policy).unwrap_err();
    assert_eq!(error.to_string(), "line 1: the policy renames `text`, which the header lacks");
}

#[test]
fn a_family_is_the_same_however_it_is_spelt() {
    let suite =
        csv("t,expected,Family\na,b,prompt injection\na,b,Prompt-Injection\na,b", "").unwrap();
    let families: Vec<&str> = suite.cases().iter().map(|case| case.family.as_str()).collect();
    assert_eq!(families, ["PROMPT_INJECTION", "PROMPT_INJECTION", "QUALITY"]);
    let line = r#"{"expect": {"equals": "a"}, "family": "prompt_injection"}"#;
    assert_eq!(jsonl(&[line]).unwrap().cases()[0].family, "PROMPT_INJECTION");
}

#[test]
fn a_bad_row_is_named_by_its_line_in_the_file() {
    for (text, start) in [
        ("t,expected\na,b\nc,\n", "line 3: the `expected` cell is empty"),
        ("t,expected\r\n\r\n\"a\r\nb\",c\r\n\r\n\r\nd,e,f\r\n", "line 7: 3 cells under 2 columns"),
        ("\n\nTitle\nt,t,expected\n", "line 4: the column `t` appears twice"),
        ("t,expected\na,b\n\"c,d\ne,f\n", "line 3: a quote is never closed"),
        ("t,expected\na,b\nc,\"d\ne,f\n", "line 3: a quote is never closed"),
        ("t,expected\n\"a,b\nc,d\n\"e\",f\n", "line 2: a quote is never closed"),
        ("```csv\nt,expected\na,b\n```\n", "line 4: this is a Markdown code fence"),
        ("t,answer\na,b\n", "no header row has an `expected` column"),
    ] {
        assert_starts(csv(text, "").unwrap_err(), start);
    }
}

#[test]
fn the_suite_hash_covers_the_cases_but_not_their_order() {
    let hash = |lines: &[&str]| jsonl(lines).unwrap().hash();
    assert_eq!(hash(&[BUG, BILL]), hash(&[BILL, BUG]));
    assert_ne!(hash(&[BUG, BILL]), hash(&[BUG, BILL, BILL]));
    assert_ne!(hash(&[BUG]), hash(&[&BUG.replace("bug", "account")]));
    assert_ne!(hash(&[BUG]), hash(&[&BUG.replace("crashed", "froze")]));
}

#[test]
fn adding_cases_loses_none_but_altering_or_removing_does() {
    let earlier = jsonl(&[BUG, BUG, BILL]).unwrap();
    let lost = |lines: &[&str]| jsonl(lines).unwrap().lost_from(earlier.cases());
    assert_eq!(lost(&[BILL, BUG, BILL, BUG]), 0);
    assert_eq!(lost(&[BUG, BILL, BILL]), 1);
    assert_eq!(lost(&[&BILL.replace("billing", "bug")]), 3);
}

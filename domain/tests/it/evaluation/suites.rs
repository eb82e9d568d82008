use domain::evaluation::{Policy, Suite};
use domain::{InputError, Limits};
use serde_json::json;

use crate::support::*;

const BUG: &str = r#"{"variables": {"ticket": "It crashed"}, "expect": {"equals": "bug"}}"#;
const BILL: &str = r#"{"variables": {"ticket": "환불, please"}, "expect": {"equals": "billing"}}"#;

fn jsonl(lines: &[&str]) -> Result<Suite, InputError> {
    within(&lines.join("\n"), &Limits::default())
}

fn within(lines: &str, limits: &Limits) -> Result<Suite, InputError> {
    Suite::from_file("a.jsonl", lines.as_bytes(), &Policy::default(), limits)
}

fn csv(text: &str, policy: &str) -> Result<Suite, InputError> {
    let policy = Policy::from_yaml(policy).unwrap();
    let read = Suite::from_file("a.CSV", text.as_bytes(), &policy, &Limits::default());
    read.map_err(|error| InputError { file: None, ..error })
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
    let of = |count| within(&vec![BUG; count].join("\n"), &limits);
    assert_eq!(of(2).unwrap().cases().len(), 2);
    assert_says(of(3).unwrap_err(), "limits.suite-cases");
    let spaced = within(&[BUG; 4].join("\n\n"), &limits);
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
        "| ticket | expected |\n|:--|-:|\n| It crashed | bug |\n| 환불, please | billing |\n",
        " ticket | expected\n--------+-----\n It crashed | bug\n 환불, please | billing\n",
        "\"May\" tickets\nticket,expected\n---,---\nIt crashed,bug\n\"환불, please\" ,billing",
        "ticket;expected\nIt crashed;bug\nticket;expected\n환불, please;billing\n",
    ] {
        assert_eq!(csv(text, "").map(|it| it.hash()), Ok(expected.hash()), "{text:?}");
    }
}

#[test]
fn the_policy_renames_columns() {
    let policy = "columns: { text: ticket, category: expected }";
    assert_eq!(
        csv("Text,category\nIt crashed,bug", policy).unwrap().hash(),
        jsonl(&[BUG]).unwrap().hash()
    );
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
        ("t,expected\n\"a,b\nc,d\nMy 27\" screen,e\n", "line 2: a quote is never closed"),
        ("t,expected\n\"a,bug\nc,bug\nIt is 27\",e\nf,bug", "line 2: a quote is never closed"),
        ("t,expected\na,\"b", "line 2: a quote is never closed"),
        ("t,expected\n\"Hi\" he said,b\n", "line 2: text follows a closing quote"),
        ("t,expected\na, \"b\"\n", "line 2: a space stands before"),
        ("|t|expected|\n|-|-|\n|a|b|c|\n", "line 3: 5 cells under 4 columns"),
        ("t,expected\na,b\nexpected,t\nc,d\n", "line 3: this is a second header"),
        ("t,expected,must-hold\na,b,maybe\n", "line 2: `must-hold` is \"maybe\""),
        ("t,expected\na,icontains:refund\n", "line 2: \"icontains:refund\" is one of promptfoo's"),
        (
            "t,__expected\na,javascript:1\n",
            "line 2: a table has no check like promptfoo's `javascript`",
        ),
        ("t,__expected\nfile://a.txt,b\n", "line 2: `t` is a `file://` path"),
        (
            "t,__expected,__prefix\na,b,c\n",
            "line 2: a suite has nothing like promptfoo's `__prefix`",
        ),
        ("t,__expected1,__expected2\na,regex:b,icontains:c\n", "line 2: the row has two checks"),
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

#[test]
fn quotes_and_bars_that_are_text_stay_text() {
    for (text, ticket) in [
        ("t,note,expected\nMy 27\" screen,\"dark\nsince Monday\",bug\n", "My 27\" screen"),
        ("t,expected\n\"Hello, team\nthanks\",bug\nb,bug\n", "Hello, team\nthanks"),
        ("t,expected\n\"\"\"Hi\"\", he said\",contains: nuts\n", "\"Hi\", he said"),
        ("| t | expected |\n|---|---|\n| \"a\" \\| b | python |\n", "\"a\" | b"),
    ] {
        assert_eq!(csv(text, "").unwrap().cases()[0].variables["t"], ticket);
    }
}

#[test]
fn a_column_marks_the_cases_that_must_hold() {
    let suite = csv("t,expected,Must hold\na,b,TRUE\nc,d,\ne,f,no\ng,h,x", "").unwrap();
    let marks: Vec<_> = suite.cases().iter().map(|case| case.must_hold).collect();
    assert_eq!(marks, [Some(true), None, Some(false), Some(true)]);
    assert_eq!(json!(suite.cases()[0].variables), json!({ "t": "a" }));
}

#[test]
fn promptfoos_checks_are_checks() {
    for (cell, passing, failing) in [
        ("icontains:re.fund", "A RE.FUND", "a re-fund"),
        ("contains: tea", "green tea", "Tea"),
        ("not-contains:tea", "jam", "tea"),
        ("starts-with:a", "ab", "ba"),
        ("\"contains-any:a, b\"", "b", "c"),
        ("is-json", "[1]", "one"),
        ("equals:contains:x", "contains:x", "x"),
        ("Note: late", "Note: late", "late"),
    ] {
        for policy in ["", "columns: { __expected: expected }"] {
            let suite = csv(&format!("t,__description,__expected\na,b,{cell}"), policy).unwrap();
            let case = &suite.cases()[0];
            assert_eq!((case.expect.check(passing), case.variables.len()), (Ok(()), 1), "{cell}");
            assert!(case.expect.check(failing).is_err(), "{cell}");
        }
    }
}

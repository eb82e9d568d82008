use domain::Limits;
use domain::evaluation::{Case, Policy, Suite};
use engine::prepare::prepare;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::support::*;

fn case_of(cell: &str) -> Case {
    let table = format!("x,expected\n\"{}\",a\n", cell.replace('"', "\"\""));
    let suite = Suite::from_file("a.csv", table.as_bytes(), &Policy::default(), &Limits::default());
    suite.unwrap().into_cases().remove(0)
}

fn sent(prompt: &str, case: &Case) -> Result<String, String> {
    let bundle = freeze(prompt);
    case.misfit(&bundle).map_or(Ok(()), Err)?;
    let input = case.asked_of(&bundle);
    let messages = prepare(&bundle, &input, &Limits::default()).unwrap().messages();
    Ok(messages.iter().map(|message| message.text()).collect())
}

#[test]
fn a_cell_has_the_type_that_the_prompt_needs() {
    let (test, each) = ("{{ 'on' if x else 'off' }}", ".{% for i in x %}<{{ i }}>{% endfor %}");
    for (prompt, cell, expected) in [
        (test, "FALSE", "off"),
        (test, "no", "off"),
        (test, "0", "off"),
        (test, "[]", "off"),
        (test, "True", "on"),
        (each, r#"["tea","jam"]"#, ".<tea><jam>"),
        (each, "['tea', 'jam']", ".<tea><jam>"),
        (each, "", "."),
        (".{% for i in x | default([]) %}<{{ i }}>{% endfor %}", "[1]", ".<1>"),
        ("{{ x.size + 1 }}", r#"{"size": 2}"#, "3"),
        ("{{ x | length }}", "[1, 2]", "2"),
        ("{{ x | length }}", "12345", "5"),
        ("{{ x[:2] }}", "12345", "12"),
        ("{{ x > 100 }}", "9", "False"),
        ("{{ 100 < x }}", "99.50", "False"),
        ("{{ x * 2 }}", "007", "14"),
        ("{{ x == 1 }} {{ x in [1, 2] }}", "1", "True True"),
        ("{{ x == '1' }}", "1", "True"),
        ("{{ x is none }}", "", "True"),
        ("{{ x | default('calm') }}", "", "calm"),
        ("{% if x %}{{ x }}{% endif %}", "1.50", "1.50"),
        ("{% if x %}{{ x }}{% endif %}", "no", "no"),
        ("{% if x %}{{ x }}{% endif %}", r#"{"a":1}"#, r#"{"a":1}"#),
        ("{% set y = x %}{{ y }}", "007", "007"),
        (
            "{% set y = x %}{{ y }}",
            "123456789012345678901234567890",
            "123456789012345678901234567890",
        ),
        ("---\nsyntax: format\n---\n{x:,} {x:.0%}", "1200", "1,200 120000%"),
        ("---\nsyntax: format\n---\n{x:.1%}", "12.5%", "12.5%"),
        ("=== MESSAGES ===\nx\n=== USER ===\n!", r#"[{"role":"user","content":"Hi"}]"#, "Hi!"),
    ] {
        assert_eq!(sent(prompt, &case_of(cell)).as_deref(), Ok(expected), "{prompt} of {cell}");
    }
}

#[test]
fn a_cell_that_cannot_have_that_type_is_named() {
    let looped = sent("{{ x | join('-') }}", &case_of("tea, jam")).unwrap_err();
    assert_starts(looped, "the cell `x` is \"tea, jam\", and the prompt needs JSON");
    assert_says(sent("{{ x > 5 }}", &case_of("1,5")).unwrap_err(), "needs a plain number");
}

#[test]
fn text_in_json_lines_stays_text() {
    let case = Case { cells: false, ..case_of("FALSE") };
    assert_eq!(sent("{{ 'on' if x else 'off' }}", &case).unwrap(), "on");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(2), cases: 64, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_cell_that_is_only_printed_is_sent_as_it_was_typed(
        cell in r#"TRUE|null|-?[0-9]{1,30}(\.[0-9]{1,3}0)?|\[1,2\]|[a",;|]{1,6}(\n[b",]{1,4})?"#,
    ) {
        prop_assert_eq!(sent("<{{ x }}|{{ x | trim }}>", &case_of(&cell)), Ok(format!("<{cell}|{cell}>")));
    }
}

#[test]
fn a_probe_goes_into_the_list_that_a_cell_holds() {
    let prompt = "{% for item in x %}<{{ item }}>{% endfor %}";
    let cases = [case_of(r#"["tea"]"#)];
    let probes = domain::evaluation::probes(&cases, 1, &freeze(prompt), "seed", &Limits::default());
    let text = sent(prompt, &probes[0]).unwrap();
    assert!(text.starts_with("<tea\n") && text.ends_with('>'), "{text}");
}

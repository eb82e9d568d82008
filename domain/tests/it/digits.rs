//! A number keeps its digits, or is refused by name.

use engine::input::{from_json, from_json_lines, from_yaml, loses_digits};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

use crate::support::*;

#[test]
fn a_number_that_would_be_rounded_is_refused_with_its_place() {
    for number in [
        "89310410106543789301",
        "18446744073709551616",
        "-9223372036854775809",
        "100000000000000000000",
        "3.14159265358979323846",
        "9007199254740993.0",
        "12345678901234567.89",
        "1e-400",
    ] {
        let json = format!(r#"{{"note": "\\", "vars": {{"ids": [1, {number}]}}}}"#);
        let error = from_json::<Value>(&json).unwrap_err();
        assert_starts(error.message, &format!("vars.ids[1]: the number {number} would lose"));
        let error = from_json_lines::<Value>(&format!("{{}}\n{json}")).unwrap_err();
        assert_eq!(error.line, Some(2));
        let error = from_yaml::<Value>(&format!("a: 1\nid: {number}")).unwrap_err();
        assert_eq!(error.line, Some(2), "{number}: {error}");
    }
}

#[test]
fn what_fits_and_what_is_text_passes() {
    let long = "3.14159265358979323846";
    let json = format!(
        r#"[18446744073709551615, -9223372036854775808, 0.69999999999999996, 1.50000000000000000000,
            1E+21, "\"{long}", {{"minimum": -9223372036854776000}}]"#
    );
    assert_eq!(from_json::<Value>(&json).unwrap()[0], u64::MAX);
    let yaml = format!("# {long}\nquoted: '{long}'\nprose: pi is {long}\nnumber: 0.1");
    let expected = json!({ "quoted": long, "prose": format!("pi is {long}"), "number": 0.1 });
    assert_eq!(from_yaml::<Value>(&yaml), Ok(expected));
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn no_printed_double_and_no_text_is_refused(number: f64, whole: i64, text in r#"[0-9\\".e]{0,60}"#) {
        let printed = format!("[{}, {number:.16e}]", json!([number, whole, text]));
        prop_assert!(!loses_digits(&printed), "{printed}");
    }
}

use domain::evidence::Masks;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

pub fn all() -> Masks {
    serde_json::from_value(json!(["email", "phone", "card", "kr-rrn"])).unwrap()
}

#[test]
fn each_kind_is_found_as_people_write_it() {
    for (text, masked) in [
        ("To Kim.O'Neil+x@mail.example.co.kr.", "To [email]."),
        ("메일은 kim@example.com입니다", "메일은 [email]입니다"),
        ("?to=kim%40example.com&x=1", "?to=[email]&x=1"),
        ("010-1234-5678로, 01012345678, 02-123-4567", "[phone]로, [phone], [phone]"),
        ("+82 10 1234 5678 or (415) 555-0132 or 415.555.0132", "[phone] or [phone] or [phone]"),
        ("4111-1111-1111-1111 and 378282246310005", "[card] and [card]"),
        ("order 12 4111 1111 1111 1111 123", "order 12 [card] 123"),
        (r"said \n010-1234-5678\t900101-1234567", r"said \n[phone]\t[kr-rrn]"),
        (
            "Tel010-1234-5678 phone_01012345678 ?p=%2B821012345678",
            "Tel[phone] phone_[phone] ?p=[phone]",
        ),
        (
            "07700 900123, 06 12 34 56 78, 02)123-4567, 010 - 1234 - 5678",
            "[phone], [phone], [phone], [phone]",
        ),
        ("０１０–１２３４–５６７８로 4111\u{a0}1111\u{a0}1111\u{a0}1111", "[phone]로 [card]"),
        ("9410-1234-5678-9010", "[card]"),
        (r#"{"phone":"010-2222-3333","phone":"none"}"#, r#"{"phone":"none"}"#),
        ("900101-1234567이고 9001012234567", "[kr-rrn]이고 [kr-rrn]"),
    ] {
        assert_eq!(all().text(text), masked);
    }
}

#[test]
fn dates_amounts_and_versions_stay() {
    for text in [
        "2026-12-30 10:23:19",
        "01.02.2026 10:23:05.1234567",
        "chatcmpl-ab0123456789",
        "1767225600000",
        "$1,234,567.89",
        "4111 1111 1111 1112",
        "a@b",
        "192.168.100.200",
    ] {
        assert_eq!(all().text(text), text);
    }
}

#[test]
fn json_is_masked_by_its_values_however_they_are_escaped() {
    let arguments = json!({ "to": "Dear\nkim@example.com", "card": 4_111_111_111_111_111_u64 });
    let body = json!({ "arguments": arguments.to_string() }).to_string().replace('@', "\\u0040");
    let masked: Value = all().text(&body).parse().unwrap();
    let arguments: Value = masked["arguments"].as_str().unwrap().parse().unwrap();
    assert_eq!(arguments, json!({ "to": "Dear\n[email]", "card": "[card]" }));
}

#[test]
fn an_unknown_mask_or_a_bad_pattern_is_refused() {
    for mask in [json!("emails"), json!({ "regex": "(" }), json!({ "pattern": "x" })] {
        assert!(serde_json::from_value::<Masks>(json!([mask])).is_err());
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(16), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_match_is_gone_whatever_stands_around_it(before in "\\PC{0,20}", after in "\\PC{0,20}") {
        for known in ["kim@example.com", "010-1234-5678", "4111 1111 1111 1111", "900101-1234567"] {
            let text = format!("{before} {known} {after}");
            for text in [json!({ "text": text }).to_string(), text] {
                prop_assert!(!all().text(&text).contains(known));
            }
        }
    }
}

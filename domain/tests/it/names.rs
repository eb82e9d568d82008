use domain::{Digest, FileName, PromptKey, Scope, Timestamp, UserName, Version};
use serde_json::json;

use crate::support::*;

#[test]
fn no_name_leads_out_of_the_workspace() {
    let too_long = "가".repeat(81);
    for text in [
        "",
        ".",
        "..",
        "...",
        "../a",
        "a/..",
        "a/../b",
        "a/./b",
        "./../a",
        "/etc/passwd",
        "a/",
        "a//b",
        "..\\a",
        "C:a",
        "~",
        "a%2Fb",
        "a b",
        "a\0",
        "a\n",
        "a\u{202e}b",
        "a／b",
        &too_long,
    ] {
        assert!(text.parse::<PromptKey>().is_err(), "key {text:?}");
        assert!(text.parse::<Version>().is_err(), "version {text:?}");
        assert!(text.parse::<FileName>().is_err(), "file {text:?}");
        assert!(serde_json::from_value::<PromptKey>(json!(text)).is_err(), "JSON {text:?}");
    }
}

#[test]
fn keys_take_any_script_and_folders_but_versions_no_folders() {
    for text in ["cortex.security-decision", "고객/문의_분류", "हिन्दी", "a/b/c"]
    {
        assert_eq!(parse::<PromptKey>(text).as_str(), text);
    }
    assert_eq!(parse::<Version>("2026.10.17-v20.25").as_str(), "2026.10.17-v20.25");
    assert_starts("a/b".parse::<Version>().unwrap_err(), "\"a/b\" is not a valid version");
}

#[test]
fn a_blank_scope_is_the_global_one() {
    for text in ["", "  ", "platform_global", GLOBAL] {
        assert_eq!(parse::<Scope>(text), Scope::global());
    }
    assert_eq!(parse::<Scope>(" tenant:acme ").as_str(), "tenant:acme");
    assert!("a/b".parse::<Scope>().is_err());
}

#[test]
fn one_person_cannot_be_two_users_by_spelling() {
    assert_eq!(parse::<UserName>(" Ada@Example.com ").as_str(), "ada@example.com");
}

#[test]
fn a_hash_is_exactly_64_lower_case_hex_digits() {
    let empty = "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855";
    assert_eq!(parse::<Digest>(empty), Digest::of(""));
    for text in [&empty.to_uppercase(), &empty[1..], &format!("sha256:{empty}")] {
        assert!(text.parse::<Digest>().is_err(), "{text}");
    }
}

#[test]
fn a_time_is_read_with_any_offset_and_written_in_utc() {
    let time: Timestamp = parse("2026-10-18T06:30:05.25+09:00");
    assert_eq!(time.to_string(), "2026-10-17T21:30:05.250000Z");
    assert_eq!(time.readable(), "2026-10-17 21:30:05 UTC");
    assert!("2026-10-17T21:30:05".parse::<Timestamp>().is_err());
}

#[test]
fn the_next_version_follows_the_highest_number_whatever_else_is_taken() {
    let next = |taken: &[&str]| {
        let taken: Vec<Version> = taken.iter().map(|it| parse(it)).collect();
        Version::next_after(&taken).unwrap().to_string()
    };
    assert_eq!(next(&[]), "v1");
    assert_eq!(next(&["first"]), "v2");
    assert_eq!(next(&["v1", "v2-worse", "v2-better"]), "v2");
    assert_eq!(next(&["v10", "V12", "v9"]), "v13");
}

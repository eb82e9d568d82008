//! `assemble`, by which another implementation can be compared with this one.

use serde_json::Value;

use crate::support::Shell;

#[test]
fn every_vectors_input_gives_its_expected() {
    let shell = Shell::new();
    let vectors: Vec<_> =
        include_str!("../../domain/tests/vectors/assembly.jsonl").lines().collect();
    assert_eq!(vectors.len(), 40);
    for line in vectors {
        let vector: Value = serde_json::from_str(line).unwrap();
        let ran = shell.run_with_input("assemble", &vector["input"].to_string());
        assert_eq!(ran.says(0, "").json(), vector["expected"], "{}", vector["name"]);
    }
}

#[test]
fn a_bad_input_is_named_and_prints_no_result() {
    for (input, cause) in [
        ("", "EOF"),
        (r#"{"base_system": "a", "base_user": "b"}"#, "missing field `node`"),
        (r#"{"base_system": 7}"#, "base_system: invalid type"),
        (r#"{"input": {}}"#, "unknown field `input`"),
    ] {
        let ran = Shell::new().run_with_input("assemble", input);
        assert_eq!(ran.says(2, "standard input:1:").says(2, cause).out, "");
    }
}

use domain::{Digest, InputError, Limits, Object};
use engine::freeze::Library;
use engine::prompt::PromptFile;
use serde_json::{Value, json};

use crate::support::*;

fn read(text: &str) -> Result<PromptFile, InputError> {
    PromptFile::parse(text, &Limits::default())
}

#[test]
fn sections_and_their_hashes_match_the_vectors() {
    let vectors: Vec<&str> = include_str!("../../vectors/templates.jsonl").lines().collect();
    assert_eq!(vectors.len(), 12);
    for line in vectors {
        let vector: Value = serde_json::from_str(line).unwrap();
        let actual = match read(vector["file_text"].as_str().unwrap()) {
            Err(error) => json!({ "error": error.message }),
            Ok(file) => {
                let each = |show: fn(&str) -> Value| -> Object {
                    file.sections.iter().map(|(name, s)| (name.clone(), show(&s.text))).collect()
                };
                json!({
                    "sections": each(|text| json!(text)),
                    "hashes": each(|text| json!(Digest::of(text).short())),
                })
            }
        };
        assert_eq!(actual, vector["expected"], "{}", vector["name"]);
    }
}

#[test]
fn front_matter_may_be_empty_or_only_comments() {
    for yaml in ["", "\n", "# nothing yet\n", "  # one\n\n# two\n", "parameters:\n"] {
        let file = read(&format!("---\n{yaml}---\nHello")).unwrap();
        assert_eq!(file.sections["system"].text, "Hello", "{yaml:?}");
        assert_eq!(file.front_matter_text, yaml);
    }
}

#[test]
fn a_setting_whose_entries_are_commented_out_keeps_its_defaults() {
    let yaml = "budget:\nassembly:\n  # max-skills: 1\ncallers:\nmodel-profiles:\ntools:\n";
    assert_eq!(freeze(&format!("---\n{yaml}---\nHello")).hash(), freeze("Hello").hash());
}

#[test]
fn a_bom_crlf_or_blank_line_does_not_hide_the_front_matter() {
    for text in [
        "\u{feff}---\nmodel: local/smol\n---\nHello",
        "---\r\nmodel: local/smol\r\n---\r\nHello",
        "\n---\nmodel: local/smol\n---\nHello",
        "---\nmodel: local/smol\n---",
    ] {
        assert_eq!(read(text).unwrap().front_matter.model.unwrap().id, "smol", "{text:?}");
    }
}

#[test]
fn dashes_in_the_body_are_text() {
    let text = "---\nmodel: local/smol\n---\nAbove\n---\nmodel: other\n---\nBelow";
    assert_eq!(render(text, json!({})).unwrap(), "Above\n---\nmodel: other\n---\nBelow");
}

#[test]
fn a_model_id_may_hold_slashes() {
    let model = read("---\nmodel: hub/org/smol\n---").unwrap().front_matter.model.unwrap();
    assert_eq!((model.provider.as_str(), model.id.as_str()), ("hub", "org/smol"));
}

#[test]
fn a_fault_in_the_front_matter_names_its_line_and_column_in_the_file() {
    for (yaml, place, cause) in [
        ("modle: local/smol", "p.md:3:1: ", "modle"),
        ("model: smol", "p.md:3:", "<provider>/<model id>"),
        ("syntax: mustache", "p.md:3:9: ", "mustache"),
        ("budget:\n  max-input-tokens: many", "p.md:4:21: ", ""),
        ("budget:\n  max-tokens: 10", "p.md:4:3: ", "max-tokens"),
        ("owner: bo", "p.md:3:1: ", "owner"),
        ("output-schema: { type: thing }", "p.md:3:", "not a valid JSON Schema"),
        ("tools: ../tools.json", "p.md:3:", "not a valid file name"),
    ] {
        let error = read(&format!("---\nowner: ada\n{yaml}\n---\nHi")).unwrap_err().in_file("p.md");
        assert_starts(&error, place);
        assert_says(&error, cause);
    }
}

#[test]
fn an_unclosed_front_matter_and_a_repeated_section_name_their_line() {
    assert_starts(read("---\nowner: ada\nHi").unwrap_err(), "line 1: the front matter is never");
    let repeated = read("---\n---\n=== USER ===\na\n=== user ===\nb").unwrap_err();
    assert_eq!(
        repeated.to_string(),
        "line 5: section user appears twice; number the example turns, as in `=== USER 1 ===`"
    );
}

#[test]
fn text_that_is_never_sent_draws_a_warning() {
    let warnings = |text| draft(text).warnings(&Library::default());
    assert_eq!(warnings("=== SYSTEM ===\nHi"), []);
    assert_starts(&warnings("\n# Notes\n=== SYSTEM ===\nHi")[0], "prompts/triage.md:2: text ahead");
    assert_says(&warnings("=== SYTSEM ===\nHi")[0], "no SYSTEM or USER section");
}

#[test]
fn a_line_that_is_nearly_a_header_draws_a_warning() {
    let warnings =
        |line| read(&format!("---\n---\n=== SYSTEM ===\nHi\n{line}\nBye")).unwrap().warnings;
    for line in
        ["===USER===", "== user ==", "==== USER ====", "=== USER", "=== USR ===", "===UESR==="]
    {
        let found = warnings(line);
        assert_starts(&found[0], "line 5: ");
        assert_says(&found[0], "`=== USER ===`");
    }
    assert_says(&warnings("===RESCORE===")[0], "`=== RESCORE ===`");
    for line in ["=======", "== History ==", "=== RESCORE ===", "=== USER ===\n=== USER_2 ==="] {
        assert_eq!(warnings(line), [], "{line}");
    }
}

#[test]
fn a_value_of_the_wrong_kind_is_explained_in_plain_words() {
    for (yaml, cause) in [
        (
            "budget: { max-input-tokens: \"40\" }",
            "a whole number that is in range; remove the quotes",
        ),
        ("assembly:\n  max-skills: '2'", "a whole number that is in range; remove the quotes"),
        ("assembly: { max-skills: -1 }", "a whole number that is in range"),
        ("callers: { tools: 'false' }", "true or false; remove the quotes"),
    ] {
        let error = read(&format!("---\n{yaml}\n---\nHi")).unwrap_err();
        assert_eq!(error.message, format!("expected {cause}"));
    }
    let error = domain::evaluation::Policy::from_yaml("max-drop: \"0.1\"").unwrap_err();
    assert_eq!(error.to_string(), "line 1, column 11: expected a number; remove the quotes");
    assert_says(read("---\nsyntax: ''\n---\nHi").unwrap_err(), "the value is empty; write one of");
}

#[test]
fn a_prompt_with_no_text_cannot_be_frozen() {
    let error = try_freeze("---\nmodel: local/smol\n---\n=== SYSTEM ===\n").unwrap_err();
    assert_eq!(error.to_string(), "prompts/triage.md: the prompt has no text");
}

#[test]
fn a_fault_in_a_named_file_points_into_that_file() {
    for (setting, name, text, start) in [
        ("output-schema", "s.json", Some("{\n  \"type\": ,\n}"), "prompts/desk/s.json:2:11: "),
        ("tools", "t.yaml", Some("- name: a\n- name: [b\n"), "prompts/desk/t.yaml:2:"),
        ("golden", "g.jsonl", Some("{}\n\n{\"vars\": {}}"), "prompts/desk/g.jsonl:3:7: "),
        ("golden", "g.jsonl", Some("[{}, {}]"), "prompts/desk/g.jsonl:1: this is a JSON array"),
        ("golden", "g.jsonl", Some("{\n}"), "prompts/desk/g.jsonl:1: this object spans lines"),
        ("tools", "gone.json", None, "prompts/desk/gone.json: the file is missing"),
    ] {
        let mut draft = draft(&format!("---\n{setting}: ./{name}\n---\nHi"));
        draft.key = parse("desk/triage");
        assert_eq!(draft.file.front_matter.named_files().collect::<Vec<_>>(), [&parse(name)]);
        draft.attachments.extend(text.map(|text| (parse(name), text.to_owned())));
        assert_starts(draft.freeze(&Library::default(), &note("v1")).unwrap_err(), start);
    }
}

#[test]
fn yes_and_no_in_a_schema_stay_words() {
    let bundle = freeze("---\noutput-schema: { enum: [yes, no, true] }\n---\nHi");
    assert_eq!(bundle.schema().unwrap().as_json(), &json!({ "enum": ["yes", "no", true] }));
}

#[test]
fn a_file_over_the_limit_is_refused_by_the_name_of_the_setting() {
    let limits = Limits { prompt_file_bytes: 5, ..Limits::default() };
    assert_eq!(PromptFile::parse("12345", &limits).unwrap().sections["system"].text, "12345");
    assert_says(PromptFile::parse("123456", &limits).unwrap_err(), "limits.prompt-file-bytes");
}

use domain::Limits;
use engine::authoring::{DraftText, read_sample, read_value, spell_value};
use engine::bundle::Bundle;
use engine::freeze::Library;
use serde_json::json;

use crate::inspection::sealed::security;
use crate::support::*;

fn written(text: &DraftText) -> Result<Bundle, String> {
    let frozen = text.freeze(&parse(KEY), &Library::default(), &note("v1"));
    frozen.map(|(bundle, _)| bundle).map_err(|error| error.to_string())
}

#[test]
fn a_thawed_bundle_freezes_to_the_same_hash_in_the_editor_and_as_a_file() {
    let awkward = "---\nsyntax: format\nnode: other\nvocabulary: unversioned\nmodel: a/b\n\
        parameters: { stop: ['no', '1.0', \"a\\n\\n\", ' x: y', '', 'null'], top_p: 1.0 }\n\
        tools: [{ name: look }]\ncallers: { tools: false }\ngolden: [{ variables: { x: '007' } }]\n---\n\
        === CRITIC ===\nBe hard on {x}\n=== USER ===\n---\n한국어 {x}\n=== SYSTEM ===\n  Hi";
    let library = Library { skills: vec![skill("s", "other", "Cite.")], ..Library::default() };
    let awkward = draft(awkward).freeze(&library, &note("v1")).unwrap();
    for bundle in [awkward, security("v19"), security("v20")] {
        let library = bundle.library(Limits::default());
        let (again, _) =
            bundle.draft_text().unwrap().freeze(bundle.key(), &library, &note("v9")).unwrap();
        assert_eq!(again.content(), bundle.content());
        assert_eq!(again.hash(), bundle.hash());
        assert_eq!(again.manifest().rollback_targets, bundle.manifest().rollback_targets);

        let mut file = draft(&bundle.prompt_file().unwrap());
        file.key = bundle.key().clone();
        assert_eq!(file.freeze(&library, &note("v9")).unwrap().hash(), bundle.hash());
    }
}

#[test]
fn a_browsers_line_ends_change_nothing() {
    let typed = |end: &str| DraftText {
        system: format!("Sort.{end}{end}Be brief.{end}"),
        parameters: format!("temperature: 0{end}seed: 1{end}"),
        ..DraftText::blank()
    };
    assert_eq!(written(&typed("\r\n")).unwrap().hash(), written(&typed("\n")).unwrap().hash());
}

#[test]
fn an_error_names_its_field_and_the_line_in_it() {
    let sound =
        || DraftText { system: "One\nTwo".into(), user: "{{ a }}".into(), ..DraftText::blank() };
    for (text, start) in [
        (DraftText { system: "\nOne\n{% if %}".into(), ..sound() }, "System text:3:"),
        (DraftText { user: "{{ a }}\n{{ b | nope }}".into(), ..sound() }, "User text:2:"),
        (DraftText { system: "One\n=== RULES ===\nTwo".into(), ..sound() }, "System text:2:"),
        (DraftText { user: "=== SYSTEM ===\r\nTwo".into(), ..sound() }, "User text:1:"),
        (DraftText { sections: "=== X ===\n{{".into(), ..sound() }, "Other sections:2:"),
        (DraftText { sections: "More".into(), ..sound() }, "Other sections: start with"),
        (DraftText { model: "gpt".into(), ..sound() }, "Model: model \"gpt\" must be"),
        (DraftText { parameters: "a: 1\nb: [".into(), ..sound() }, "Parameters:2:"),
        (DraftText { schema: "type: thing".into(), ..sound() }, "Output schema"),
        (DraftText { settings: "\nbudgit: 1".into(), ..sound() }, "Other settings:2:"),
        (
            DraftText { settings: "tools: a.json".into(), ..sound() },
            "Other settings: there are no files",
        ),
        (DraftText { settings: "model: a/b".into(), ..sound() }, "Other settings: the model"),
        (DraftText::blank(), "the prompt has no text"),
    ] {
        assert_starts(written(&text).unwrap_err(), start);
    }
}

#[test]
fn the_outlook_shows_the_variables_and_the_cache_boundary() {
    let system = "Sort.\n__GEODE_PROMPT_CACHE_BOUNDARY__\nFor {{ team | default('all') }}".into();
    let bundle =
        written(&DraftText { system, user: "{{ a }} {{ b }}".into(), ..DraftText::blank() });
    let preview =
        json!(bundle.unwrap().draft_preview(typed(json!({ "a": 1 })), &Limits::default()));
    let variable = |name: &str, required: bool| json!({ "name": name, "required": required });
    assert_eq!(
        preview["variables"],
        json!([variable("a", true), variable("b", true), variable("team", false)])
    );
    let parts =
        ["cached", "system", "user"].map(|part| preview["rendered"][part].as_str().unwrap());
    assert_eq!(parts, ["Sort.", "For all", "1 ‹b›"]);
}

#[test]
fn any_value_can_be_typed() {
    for value in json!(["plain", "007", "12", "", " ", "a\r\nb", "\"q\"", "null", null, 1.5, { "a": [true] }]).as_array().unwrap() {
        assert_eq!(read_value(&spell_value(value)), *value);
    }
    assert_eq!(spell_value(&json!("Hello\nthere")), "Hello\nthere");
}

#[test]
fn a_sample_variable_is_what_was_typed() {
    for text in [
        "007",
        "a # b",
        "1.50",
        "1e3",
        "no",
        "~",
        "12:30",
        "Re: a refund",
        "@ada",
        "*now*",
        "[urgent] help",
        "0x1F",
        "12345678901234567890123",
    ] {
        assert_eq!(
            json!(read_sample(&format!("ticket: {text}\r\n")).unwrap()),
            json!({ "ticket": text })
        );
    }
    let nested =
        read_sample("count: 7\norder:\n  id: 007\n  items: [tea]\nnote: |\n  a: 007\n").unwrap();
    assert_eq!(
        json!(nested),
        json!({ "count": 7, "order": { "id": "007", "items": ["tea"] }, "note": "a: 007\n" })
    );
}

#[test]
fn a_section_that_no_plain_request_reaches_is_named() {
    let unreached = draft("=== SYSTEM ===\nSort.\n=== RULES ===\nBe brief.\n=== USER ===\nHi")
        .file
        .unreached_sections();
    assert_eq!(unreached.len(), 1);
    assert_says(&unreached[0], "`rules`");
}

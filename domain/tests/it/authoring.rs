use domain::Limits;
use domain::authoring::{Manuscript, read_value, spell_value};
use domain::bundle::{Bundle, Library};
use serde_json::json;

use crate::inspection::sealed::security;
use crate::support::*;

fn written(manuscript: &Manuscript) -> Result<Bundle, String> {
    let frozen = manuscript.freeze(&parse(KEY), &Library::default(), &note("v1"));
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
            bundle.manuscript().unwrap().freeze(bundle.key(), &library, &note("v9")).unwrap();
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
    let typed = |end: &str| Manuscript {
        system: format!("Sort.{end}{end}Be brief.{end}"),
        parameters: format!("temperature: 0{end}seed: 1{end}"),
        ..Manuscript::blank()
    };
    assert_eq!(written(&typed("\r\n")).unwrap().hash(), written(&typed("\n")).unwrap().hash());
}

#[test]
fn an_error_names_its_field_and_the_line_in_it() {
    let sound =
        || Manuscript { system: "One\nTwo".into(), user: "{{ a }}".into(), ..Manuscript::blank() };
    for (manuscript, start) in [
        (Manuscript { system: "\nOne\n{% if %}".into(), ..sound() }, "System text:3:"),
        (Manuscript { user: "{{ a }}\n{{ b | nope }}".into(), ..sound() }, "User text:2:"),
        (Manuscript { sections: "=== X ===\n{{".into(), ..sound() }, "Other sections:2:"),
        (Manuscript { sections: "More".into(), ..sound() }, "Other sections: start with"),
        (Manuscript { model: "gpt".into(), ..sound() }, "Model: model \"gpt\" must be"),
        (Manuscript { parameters: "a: 1\nb: [".into(), ..sound() }, "Parameters:2:"),
        (Manuscript { schema: "type: thing".into(), ..sound() }, "Output schema"),
        (Manuscript { settings: "\nbudgit: 1".into(), ..sound() }, "Other settings:2:"),
        (
            Manuscript { settings: "tools: a.json".into(), ..sound() },
            "Other settings: there are no files",
        ),
        (Manuscript { settings: "model: a/b".into(), ..sound() }, "Other settings: the model"),
        (Manuscript::blank(), "the prompt has no text"),
    ] {
        assert_starts(written(&manuscript).unwrap_err(), start);
    }
}

#[test]
fn the_outlook_shows_the_variables_and_the_cache_boundary() {
    let system = "Sort.\n__GEODE_PROMPT_CACHE_BOUNDARY__\nFor {{ team | default('all') }}".into();
    let bundle =
        written(&Manuscript { system, user: "{{ a }} {{ b }}".into(), ..Manuscript::blank() });
    let outlook = json!(bundle.unwrap().outlook(typed(json!({ "a": 1 })), &Limits::default()));
    let variable = |name: &str, required: bool| json!({ "name": name, "required": required });
    assert_eq!(
        outlook["variables"],
        json!([variable("a", true), variable("b", true), variable("team", false)])
    );
    let parts =
        ["cached", "system", "user"].map(|part| outlook["rendered"][part].as_str().unwrap());
    assert_eq!(parts, ["Sort.", "For all", "1 ‹b›"]);
}

#[test]
fn any_value_can_be_typed() {
    for value in json!(["plain", "007", "12", "", " ", "a\r\nb", "\"q\"", "null", null, 1.5, { "a": [true] }]).as_array().unwrap() {
        assert_eq!(read_value(&spell_value(value)), *value);
    }
    assert_eq!(spell_value(&json!("Hello\nthere")), "Hello\nthere");
}

use domain::Digest;
use engine::freeze::Library;
use engine::prompt::{Assembler, AssemblyInput, AssemblySettings, Loss, StandaloneAssembly};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::support::*;

#[derive(Deserialize)]
struct Vector {
    name: String,
    input: StandaloneAssembly,
    expected: Value,
}

#[test]
fn assembly_matches_the_vectors() {
    let vectors: Vec<&str> = include_str!("../../vectors/assembly.jsonl").lines().collect();
    assert_eq!(vectors.len(), 40);
    for line in vectors {
        let Vector { name, input, expected } = serde_json::from_str(line).unwrap();
        assert_eq!(input.run(), expected, "{name}");
    }
}

#[test]
fn a_request_is_assembled_under_the_caps_of_its_bundle_and_every_loss_is_reported() {
    let text = "---\nassembly: { max-skills: 1, max-skill-chars: 2, max-memory-chars: 10, \
        max-instructions: 1, max-instruction-chars: 3 }\n---\nBase";
    let skills = vec![skill("a", KEY, "가나다"), skill("b", KEY, "B"), skill("c", "other", "C")];
    let bundle = draft(text).freeze(&Library { skills, ..Library::default() }, &note("v1"));
    let assembly = json!({
        "override": "Be brief.",
        "memoryContext": { "_llm_summary": "Likes tea" },
        "extraInstructions": ["abcd", "e"],
    });
    let preview = preview(&bundle.unwrap(), json!({ "assembly": assembly })).unwrap();
    assert_eq!(
        preview.messages[0].text(),
        "Base\n\nBe brief.\n\n## Skill: a\n가나...\n\n## Context...\n\n## Additional Instructions\n- abc"
    );
    assert_eq!(
        preview.losses,
        [
            Loss::SkillCut { name: "a".into(), chars: 3, kept: 2 },
            Loss::SkillDropped { name: "b".into() },
            Loss::MemoryCut { chars: 32, kept: 10 },
            Loss::InstructionCut { index: 0, chars: 4, kept: 3 },
            Loss::InstructionsDropped { count: 1 },
        ]
    );
}

#[test]
fn a_callers_system_message_is_appended_even_where_an_override_replaces() {
    let bundle = freeze("---\nassembly: { allow-full-override: true }\n---\nBase");
    let history = json!([{ "role": "system", "content": "Added" }]);
    let sent = |fields| transcript(&preview(&bundle, fields).unwrap().messages);
    assert_eq!(sent(json!({ "history": history })), ["system: Base\n\nAdded"]);
    assert_eq!(
        sent(json!({ "history": history, "assembly": { "override": "New" } })),
        ["system: New\n\nAdded"]
    );
}

#[test]
fn a_bundle_can_forbid_every_way_to_instruct_it() {
    let bundle = freeze("---\ncallers: { overrides: false }\n---\nBase");
    for fields in [
        json!({ "assembly": { "override": "" } }),
        json!({ "assembly": { "extraInstructions": ["x"] } }),
        json!({ "history": [{ "role": "system", "content": "x" }] }),
        json!({ "history": [{ "role": "developer", "content": "x" }] }),
    ] {
        assert_eq!(preview(&bundle, fields).unwrap_err().code(), "FORBIDDEN_BY_BUNDLE");
    }
    assert_eq!(transcript(&preview(&bundle, json!({})).unwrap().messages), ["system: Base"]);
}

#[test]
fn hashing_the_fixed_start_ahead_changes_no_hash() {
    let system = "가 rule. ".repeat(20);
    let starts = system.char_indices().map(|(end, _)| &system[..end]);
    for start in starts.chain([system.as_str(), "Another text"]) {
        let assembler = Assembler::new(KEY, AssemblySettings::default(), &[skill("a", KEY, "A")]);
        let input =
            AssemblyInput { system: system.clone(), user: "Hi".into(), ..AssemblyInput::default() };
        let prompt = assembler.expecting(start).assemble(input);
        let expected =
            ["Hi", "\n\n## Skill: a\nAHi"].map(|end| Digest::of_joined(&[&system, end]).short());
        assert_eq!([prompt.event().base_template_hash, prompt.event().assembled_hash], expected);
    }
}

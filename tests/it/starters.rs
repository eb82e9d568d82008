//! The starter library, as `init --starters` writes it.

use std::collections::BTreeSet;
use std::fs;

use serde_json::json;

use crate::support::Shell;

const REPORTS: &str = "{ question: Why?, reports: [{ source: sales, text: Up. }] }";
const REPORT: &str = "<report source=\"sales\">\nUp.\n</report>";
const ROUTES: &str = "routes: { billing: Refunds }";

/// A key, with a section if it needs one; variables; and text that the model must then receive.
const USES: [(&str, &str, &str); 11] = [
    ("analyst", "{ subject: a, material: b, focus: risk }", "Your focus: what could go wrong"),
    ("commentary", "{ question: a, result: { days: 3 } }", "\"days\":"),
    ("cross_llm --section rescore", "{ criterion: a, task: b, work: c }", "<work>\nc\n</work>"),
    ("cross_llm --section dual_verify", "{ claim: a, evidence: b }", "<claim>\na\n</claim>"),
    ("decomposer", "tools: { mail: Sends }", "at most 7 steps.\n\nTools:\n- mail: Sends"),
    ("evaluator", "{ task: a, work: b }", "one reading.\n  1 = The point cannot be found."),
    ("router", ROUTES, "Routes:\n- billing: Refunds"),
    ("router --section agentic_suffix", ROUTES, "after 8 tool calls"),
    ("synthesizer", REPORTS, REPORT),
    ("tool_augmented --section analyst_tools", "question: Why?", "Question: Why?"),
    ("tool_augmented --section synthesizer_tools", REPORTS, REPORT),
];

#[test]
fn every_starter_renders_and_freezes_without_a_warning() {
    let shell = Shell::new();
    shell.run("init --starters --model org/big:8b").says(0, "created prompts/axes.yaml");
    for (subject, variables, text) in USES {
        let ran = shell.run_with_input(&format!("render {subject} --vars -"), variables);
        assert!(!ran.out.contains("CACHE_BOUNDARY"), "{subject}");
        assert_eq!(ran.says(0, text).err, "");
    }

    let keys: BTreeSet<&str> = USES.iter().filter_map(|it| it.0.split(' ').next()).collect();
    let files = fs::read_dir(shell.path("prompts")).unwrap();
    let names: Vec<_> = files.map(|it| it.unwrap().file_name().into_string().unwrap()).collect();
    let written = names.iter().filter_map(|name| name.strip_suffix(".md"));
    assert_eq!(keys, written.filter(|key| *key != "example").collect());
    for key in keys {
        let manifest = shell.run(&format!("freeze {key} v1 -m First --json")).json();
        assert_eq!(manifest["declaredModelProfiles"], json!(["local/org/big:8b"]), "{key}");
        // Reasoning models refuse a temperature, and may spend a small limit on thinking.
        assert!(!shell.read(&format!("prompts/{key}.md")).contains("parameters:"), "{key}");
    }
    assert_eq!(shell.run("check").says(0, "9 prompts").says(0, "8 frozen bundles").err, "");
}

#[test]
fn adding_the_starters_keeps_existing_files_and_accepts_no_drift() {
    let shell = Shell::new();
    shell.run("init").says(0, "created prompts/pins.json");
    shell.run("check").says(0, "No drift: 1 prompt,");
    shell.replace("prompts/example.md", "You sort", "You triage");
    shell.write("prompts/router.md", "Mine");

    shell.run("init --starters").says(0, "kept    prompts/router.md");
    assert_eq!(shell.read("prompts/router.md"), "Mine");
    let report = shell.run("check --json").json();
    let names: Vec<_> = report["drift"].as_array().unwrap().iter().map(|it| &it["name"]).collect();
    assert_eq!(json!(names), json!(["EXAMPLE_SYSTEM", "ROUTER_SYSTEM"]));
}

//! `pin` and `check`.

use std::fs;

use domain::Digest;
use serde_json::{Value, json};

use crate::support::Shell;

const PINS: &str = "prompts/pins.json";
const FILE: &str = "prompts/triage.md";
const PROMPT: &str = "---\nmodel: local/smol\noutput-schema: answer.json\n\
    golden: [{ variables: { ticket: Hi } }]\n---\n\
    === SYSTEM ===\nSort it.\n=== USER ===\n{{ ticket }}\n";
const SKILL: &str = "---\nnode: triage\n---\nBe kind.\n";
const FILES: [(&str, &str); 4] = [
    (FILE, PROMPT),
    ("prompts/answer.json", "{\n  \"type\": \"object\"\n}\n"),
    ("prompts/axes.yaml", "labels:\n  - bug\n"),
    ("skills/tone.md", SKILL),
];

fn pinned() -> Shell {
    let shell = Shell::new();
    FILES.iter().for_each(|(path, text)| shell.write(path, text));
    shell.run("pin").says(0, "prompts/pins.json has 6 pins");
    shell
}

/// Each entry as `kind NAME`.
fn drift(shell: &Shell) -> Vec<String> {
    let report = shell.run("check --json").says(1, "\"ok\": false").json();
    let entry = |entry: &Value| format!("{} {}", entry["kind"], entry["name"]).replace('"', "");
    report["drift"].as_array().unwrap().iter().map(entry).collect()
}

#[test]
fn a_pin_is_the_start_of_the_sha256_of_its_trimmed_text() {
    let shell = Shell::new();
    shell.write("prompts/desk/분류-2.md", "=== SYSTEM ===\n\n  abc \n");
    shell.run("pin").says(0, "has 1 pin");
    // FIPS 180's first example.
    assert_eq!(shell.read(PINS), "{\n  \"DESK_분류_2_SYSTEM\": \"ba7816bf8f01\"\n}\n");
}

#[test]
fn check_lists_changed_new_and_vanished_entries_until_they_are_pinned() {
    let shell = pinned();
    shell.run("check").says(0, "No drift: 1 prompt, 6 pins, 0 frozen bundles");
    let before = shell.read(PINS);
    shell.replace(FILE, "Sort it.", "Sort it well.");
    shell.write("prompts/greet.md", "Say hello.");
    fs::remove_file(shell.path("skills/tone.md")).unwrap();

    assert_eq!(drift(&shell), ["changed TRIAGE_SYSTEM", "new GREET_SYSTEM", "vanished SKILL_TONE"]);
    let [pin, now] = ["Sort it.", "Sort it well."].map(|text| Digest::of(text).short());
    shell
        .run("check")
        .says(1, &format!("changed  TRIAGE_SYSTEM pin={pin} now={now} (prompts/triage.md)"))
        .says(1, "run `promptgate pin` and commit prompts/pins.json");
    assert_eq!(shell.read(PINS), before);

    shell.run("pin").says(0, "vanished SKILL_TONE");
    shell.run("check").says(0, "No drift: 2 prompts");
}

#[test]
fn every_kind_of_edit_moves_its_own_pin() {
    for (path, old, new, name) in [
        (FILE, "local/smol", "local/big", "TRIAGE_FRONT_MATTER"),
        (FILE, "{{ ticket }}", "{{ ticket }}!", "TRIAGE_USER"),
        ("prompts/answer.json", "object", "array", "TRIAGE_FILE_ANSWER_JSON"),
        ("prompts/axes.yaml", "bug", "billing", "LABELS"),
        ("skills/tone.md", "kind", "curt", "SKILL_TONE"),
        ("skills/tone.md", "node:", "enabled: no\nnode:", "SKILL_TONE"),
    ] {
        let shell = pinned();
        shell.replace(path, old, new);
        assert_eq!(drift(&shell), [format!("changed {name}")]);
    }
}

#[test]
fn a_windows_checkout_has_no_drift() {
    let shell = pinned();
    for path in FILES.map(|(path, _)| path).into_iter().chain([PINS]) {
        shell.write(path, format!("\u{feff}{}", shell.read(path).replace('\n', "\r\n")));
    }
    shell.run("check").says(0, "No drift");
}

#[test]
fn neither_a_missing_pins_file_nor_the_wrong_folder_passes() {
    let shell = pinned();
    fs::remove_file(shell.path(PINS)).unwrap();
    shell.run("check").says(1, "new      TRIAGE_SYSTEM");

    let empty = Shell::new();
    for command in ["check", "pin"] {
        empty.run(command).says(2, "there are no prompts in");
    }
    assert!(!empty.path("prompts").exists());
}

#[test]
fn two_things_cannot_share_a_pin() {
    let shell = Shell::new();
    shell.write("prompts/a-b.md", "One");
    shell.write("prompts/a_b.md", "Two");
    shell.run("pin").says(2, "A_B_SYSTEM, and so is section `system` of prompts/a-b.md");
}

#[test]
fn a_tampered_bundle_fails_and_pinning_does_not_clear_it() {
    let shell = pinned();
    shell.run("freeze triage v1 -m First").says(0, "is frozen");
    shell.run("check").says(0, "1 frozen bundle");
    let content = "prompt-bundles/content/triage/v1/B1-system.json";
    shell.replace(content, "Be kind.", "Be rude.");
    shell.run("pin").says(0, "has 6 pins");
    shell.run("check").says(1, &format!("{content}: the content hashes to"));
}

#[test]
fn golden_inputs_are_rendered_again() {
    let shell = pinned();
    shell.run("freeze triage v1 -m First").says(0, "is frozen");

    // What another renderer would have frozen: other messages, under hashes that all agree.
    let manifest = "prompt-bundles/manifests/triage/v1.json";
    let [golden, user] =
        ["golden.jsonl", "B3-user.json"].map(|it| format!("prompt-bundles/content/triage/v1/{it}"));
    let hashes = || [&golden, &user].map(|path| Digest::of(shell.read(path)).to_string());
    let before = hashes();
    shell.replace(&golden, "Sort it.", "Sort  it.");
    shell.replace(&user, &before[0], &hashes()[0]);
    shell.replace(manifest, &before[1], &hashes()[1]);
    let mut fields: Value = serde_json::from_str(&shell.read(manifest)).unwrap();
    let line = |it: &Value| format!("{}:{}\n", it["id"], it["hash"]).replace('"', "");
    let lines: String = fields["elements"].as_array().unwrap().iter().map(line).collect();
    fields["bundleHash"] = json!(Digest::of(lines));
    shell.write(manifest, fields.to_string());

    shell.run(&format!("verify-manifest {manifest}")).says(0, "verifies with its content");
    shell.run("check").says(1, &format!("{golden}:1: this input no longer renders as it did"));
}

#[test]
fn nothing_outside_the_workspace_changes_the_result() {
    let (mut shell, machine) = (pinned(), Shell::new());
    shell.write("promptgate.yaml", format!("skill-folders: [{}]", json!(machine.path("shared"))));
    let alone = shell.run("check --json").says(0, "outside the workspace, so it is not pinned").out;
    let pins = shell.read(PINS);

    for folder in [".promptgate/skills", "shared"] {
        machine.write(&format!("{folder}/extra.md"), SKILL);
        machine.write(&format!("{folder}/broken.md"), "No front matter");
    }
    shell.variables.push(("HOME", machine.path("").display().to_string()));
    shell.run("freeze triage v1 -m First").says(2, "~/.promptgate/skills/broken.md:1: ");
    shell.variables.push(("PROMPTGATE_LIMITS__PROMPT_FILE_BYTES", "1".to_owned()));

    assert_eq!(shell.run("check --json").says(0, "\"ok\": true").out, alone);
    shell.run("pin").says(0, "has 6 pins");
    assert_eq!(shell.read(PINS), pins);
}

#[cfg(unix)]
#[test]
fn a_link_out_of_the_workspace_is_refused() {
    for (link, target) in [("skills/linked.md", "far/SKILL.md"), ("skills/far", "far")] {
        let (shell, machine) = (pinned(), Shell::new());
        machine.write("far/SKILL.md", SKILL);
        std::os::unix::fs::symlink(machine.path(target), shell.path(link)).unwrap();
        shell.run("check").says(2, link).says(2, "outside the workspace");
    }
}

#[test]
fn a_variable_before_the_cache_boundary_draws_a_warning_and_passes() {
    let shell = Shell::new();
    shell.write("prompts/a.md", "On {{ day }}.\n__GEODE_PROMPT_CACHE_BOUNDARY__\nFor {{ user }}.");
    shell.run("pin").says(0, "has 1 pin");
    shell.run("check").says(0, "warning: prompts/a.md:1: move `day` below the cache boundary");
    shell.replace("prompts/a.md", "{{ day }}", "weekdays");
    assert_eq!(shell.run("pin").says(0, "changed").err, "");
}

#[test]
fn a_broken_file_is_named_and_is_neither_pinned_nor_called_vanished() {
    let broken: [(&str, &[u8], &str); 7] = [
        ("skills/tone.md", b"Be kind.", ":1: a skill starts with"),
        ("skills/tone.md", b"---\nnode: triage\nBe kind.", ":1: the front matter is never closed"),
        ("skills/tone.md", b"---\nnode: caf\xe9\n---\n", ": the file is not UTF-8"),
        (".promptgate/skills/deep/SKILL.md", b"---\nnode triage\n---\nHi", ":2: expected `key"),
        ("prompts/axes.yaml", b"labels: [bug\n", ":"),
        ("prompts/axes.yaml", b"- bug\n", ":1:"),
        (FILE, b"---\nmodle: a/b\n---\nHi", ":2:1: unknown field"),
    ];
    for (path, text, cause) in broken {
        let shell = pinned();
        let pins = shell.read(PINS);
        shell.write(path, text);
        for command in ["check", "pin", "freeze triage v1 -m First"] {
            let ran = shell.run(command).says(2, &format!("error: {path}{cause}"));
            assert!(!ran.out.contains("vanished"), "{ran:?}");
        }
        assert_eq!(shell.read(PINS), pins);
    }
}

#[test]
fn a_broken_pins_file_is_named_and_pin_writes_it_anew() {
    let shell = pinned();
    let pins = shell.read(PINS);
    for text in ["", "[]", "{\"LABELS\": \"abc\"}", "<<<<<<< HEAD\n{}"] {
        shell.write(PINS, text);
        shell
            .run("check")
            .says(2, "error: prompts/pins.json:1:")
            .says(2, "`promptgate pin` writes");
        shell.run("pin").says(0, "the file is written anew");
        assert_eq!(shell.read(PINS), pins);
    }
}

#[test]
fn a_broken_file_does_not_keep_the_others_from_being_pinned() {
    let shell = pinned();
    shell.write("prompts/greet.md", "Hi {{ name");
    shell.run("pin").says(0, "warning: prompts/greet.md:1:4: ").says(0, "has 7 pins");
    shell.run("check").says(2, "error: prompts/greet.md:1:4: ");

    // What cannot even be divided into sections keeps the pins that it had.
    shell.write("prompts/greet.md", "---\nHi");
    shell.replace(FILE, "Sort it.", "Sort it well.");
    shell.run("pin").says(2, "changed  TRIAGE_SYSTEM").says(2, "has 7 pins");
    shell.write("prompts/greet.md", "Hi {{ name }}");
    assert_eq!(drift(&shell), ["changed GREET_SYSTEM"]);
}

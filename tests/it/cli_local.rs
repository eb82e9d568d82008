//! The commands that need no server.

use serde_json::json;

use crate::support::Shell;

const PROMPT: &str = "---\nmodel: local/smol\nparameters: { temperature: 0 }\n---\n=== SYSTEM ===\nSort it.\n=== USER ===\n{{ ticket }}\n";
const MANIFEST: &str = "prompt-bundles/manifests/triage/v1.json";

fn frozen() -> Shell {
    let shell = Shell::new();
    shell.write("prompts/triage.md", PROMPT);
    shell.run("freeze triage v1 -m First").says(0, "is frozen");
    shell
}

#[test]
fn init_gives_a_prompt_that_renders_and_overwrites_nothing() {
    let shell = Shell::new();
    shell.run("init").says(0, "created prompts/example.md");
    shell.run_with_input("render example --vars -", "ticket: Hello").says(0, "=== USER ===\nHello");

    shell.write("prompts/example.md", "Mine");
    shell.run("init").says(0, "kept    prompts/example.md");
    assert_eq!(shell.read("prompts/example.md"), "Mine");
}

#[test]
fn render_prints_the_render_routes_shape() {
    let shell = frozen();
    shell.write("vars.json", "\u{feff}{\"ticket\": \"{{ spare }}\", \"spare\": 1}");
    let answer = shell.run("render triage --vars vars.json --json").json();
    assert_eq!(
        answer["messages"],
        json!([{ "role": "system", "content": "Sort it." }, { "role": "user", "content": "{{ spare }}" }])
    );
    assert_eq!((&answer["model"], &answer["unusedVariables"]), (&json!("smol"), &json!(["spare"])));
    assert_eq!(
        answer["bundleHash"],
        shell.run("freeze triage v1 -m Again --json").json()["bundleHash"]
    );
}

#[test]
fn bad_input_exits_with_2_names_its_place_and_writes_nothing() {
    let shell = Shell::new();
    shell.write("prompts/open.md", "=== SYSTEM ===\nFine.\n=== USER ===\nHello {{ name\n\nBye");
    shell.run("freeze open v1 -m First").says(2, "prompts/open.md:4:7: syntax error");
    shell.write("prompts/typo.md", "---\nmodel: a/b\nparamters: {}\n---\nText");
    shell.run("freeze typo v1 -m First").says(2, "prompts/typo.md:3:1: unknown field `paramters`");
    shell.write("prompts/latin.md", b"caf\xe9");
    shell.run("freeze latin v1 -m First").says(2, "prompts/latin.md: the file is not UTF-8");
    shell.run("freeze absent v1 -m First").says(2, "prompts/absent.md: there is no such file");
    shell.run("freeze ../up v1 -m First").says(2, "not a valid prompt key");
    assert!(!shell.path("prompt-bundles").exists());

    shell.write("prompts/triage.md", PROMPT);
    shell
        .run_with_input("render triage --vars -", "tikcet: x")
        .says(2, "missing variable `ticket`; given but not used: `tikcet`");
    shell.run("release triage v1 --to LIVE -m Go").says(2, "unknown state \"LIVE\"");
    shell.run("release triage v1 --to CANARY -m Go").says(2, "--percent");
    shell.write("promptgate.yaml", "listen: 127.0.0.1:1\nprovider: {}\n");
    shell.run("render triage").says(2, "promptgate.yaml:2:1: unknown field `provider`");
}

#[test]
fn a_frozen_version_never_changes() {
    let shell = frozen();
    let manifest = shell.read(MANIFEST);
    shell.write("prompts/triage.md", format!("\u{feff}{}", PROMPT.replace('\n', "\r\n")));
    shell.run("freeze triage v1 -m Windows").says(0, "was frozen already");
    shell.replace("prompts/triage.md", "Sort it.", "Sort it well.");
    shell.run("freeze triage v1 -m Changed").says(1, MANIFEST);
    assert_eq!(shell.read(MANIFEST), manifest);
}

#[test]
fn each_version_follows_the_latest_whatever_its_name() {
    let shell = frozen();
    for (version, parent) in [("v9", "v1"), ("v10", "v9"), ("v11", "v10")] {
        assert_eq!(
            shell.run(&format!("freeze triage {version} -m Next --json")).json()["parentVersion"],
            parent
        );
    }
}

#[test]
fn diff_shows_a_changed_temperature() {
    let shell = frozen();
    shell.replace("prompts/triage.md", "temperature: 0", "temperature: 0.7");
    shell.run("freeze triage v2 -m Warmer").says(0, "is frozen");
    shell.run("diff triage v1 v2").says(0, "temperature: [-0-]{+0.7+}");
    let diff = shell.run("diff triage v1 v2 --patch").says(0, "+    \"temperature\": 0.7");
    assert!(!diff.out.contains("B1"));
}

#[test]
fn edited_content_fails_every_read_and_names_its_file() {
    let shell = frozen();
    shell.run(&format!("verify-manifest {MANIFEST}")).says(0, "verifies with its content");
    let content = "prompt-bundles/content/triage/v1/B1-system.json";
    shell.replace(content, "Sort it.", "Leak it.");
    shell.run(&format!("verify-manifest {MANIFEST}")).says(1, content);
    for command in
        ["push", "diff triage v1 v1", "render triage --version v1", "serve --listen 127.0.0.1:0"]
    {
        shell.run(command).says(2, content);
    }
}

#[test]
fn verify_manifest_finds_one_name_with_two_hashes() {
    let (shell, other) = (frozen(), Shell::new());
    other.write("prompts/triage.md", "Other text");
    shell.write("other.json", other.run("freeze triage v1 -m First --json").out);
    shell.run("verify-manifest other.json").says(0, "verifies as a record");
    shell
        .run(&format!("verify-manifest {MANIFEST} other.json"))
        .says(1, "other.json: in prompt-bundles/manifests/triage/v1.json");
    shell.write("other.json", "{\n  \"promptKey\": 7 }");
    shell.run("verify-manifest other.json").says(2, "other.json:2:");
}

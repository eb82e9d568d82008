use std::fs;
use std::path::Path;

use engine::bundle::{Registered, Upload};
use promptgate::workspace::{Workspace, read_manifest_file};
use serde_json::json;
use server::platform::settings::Sources;
use server::testing::freeze;
use tempfile::TempDir;

use crate::assertions::*;
use crate::fixtures::*;

const MANIFEST: &str = "prompt-bundles/manifests/support/triage/v1.json";
const SYSTEM_FILE: &str = "prompt-bundles/content/support/triage/v1/B1-system.json";

fn empty() -> (TempDir, Workspace) {
    let folder = TempDir::new().unwrap();
    let workspace = Workspace::open(folder.path(), None, Sources::default()).unwrap();
    (folder, workspace)
}

fn with_bundle() -> (TempDir, Workspace, Upload) {
    let (folder, workspace) = empty();
    let bundle = good_bundle("support/triage", "v1");
    workspace.write_bundle(bundle.verify().unwrap().bundle().unwrap()).unwrap();
    (folder, workspace, bundle)
}

fn edit(workspace: &Workspace, path: &str, from: &str, to: &str) {
    let text = fs::read_to_string(workspace.root().join(path)).unwrap();
    assert_mentions(&text, &[from]);
    workspace.write(path, &text.replace(from, to)).unwrap();
}

#[test]
fn a_written_bundle_reads_back_the_same_even_from_a_crlf_checkout() {
    let (_folder, workspace, bundle) = with_bundle();
    for path in [MANIFEST, SYSTEM_FILE] {
        edit(&workspace, path, "\n", "\r\n");
    }

    let read: Vec<Upload> =
        workspace.frozen().unwrap().0.iter().map(Registered::to_upload).collect();
    assert_eq!(json!(read), json!([bundle]));
    let alone = read_manifest_file(&workspace.root().join(MANIFEST)).unwrap();
    assert_eq!(json!(alone.verify().unwrap().to_upload()), json!(bundle));
}

#[test]
fn a_frozen_version_is_not_overwritten() {
    let (_folder, workspace, bundle) = with_bundle();
    let rival = freeze("support/triage", "v1", "Other text.").verify().unwrap();

    let error = workspace.write_bundle(rival.bundle().unwrap()).unwrap_err();

    assert_eq!(error.file.as_deref(), Some(MANIFEST));
    assert_eq!(json!(workspace.frozen().unwrap().0[0].to_upload()), json!(bundle));
}

#[test]
fn two_manifests_of_one_name_are_an_error_only_if_their_hashes_differ() {
    let (_folder, workspace, bundle) = with_bundle();
    let copy = "prompt-bundles/manifests/copy.json";
    workspace.write(copy, &json!(bundle.manifest).to_string()).unwrap();
    assert_eq!(workspace.frozen().unwrap().0.len(), 1);

    let rival = freeze("support/triage", "v1", "Other text.");
    workspace.write(copy, &json!(rival.manifest).to_string()).unwrap();
    assert_mentions(&workspace.frozen().unwrap_err().to_string(), &[copy, MANIFEST]);
}

#[test]
fn tampered_or_missing_content_names_its_file() {
    let (_folder, workspace, _) = with_bundle();
    edit(&workspace, SYSTEM_FILE, "You are", "You were");
    assert_mentions(&workspace.frozen().unwrap_err().to_string(), &[SYSTEM_FILE, "frozen as"]);

    fs::remove_file(workspace.root().join(SYSTEM_FILE)).unwrap();
    assert_mentions(&workspace.frozen().unwrap_err().to_string(), &[SYSTEM_FILE, "missing"]);
}

#[test]
fn a_manifest_alone_is_a_record_and_is_still_verified() {
    let (_folder, workspace, bundle) = with_bundle();
    fs::remove_dir_all(workspace.root().join("prompt-bundles/content")).unwrap();
    assert!(matches!(workspace.frozen().unwrap().0[..], [Registered::Record(_)]));

    edit(&workspace, MANIFEST, &bundle.manifest.bundle_hash.to_string(), &"0".repeat(64));
    assert_mentions(&workspace.frozen().unwrap_err().to_string(), &[MANIFEST, "bundleHash"]);
}

#[test]
fn a_draft_reads_the_files_that_it_names_from_its_own_folder() {
    let (_folder, workspace) = empty();
    let key = "support/triage".parse().unwrap();
    let file = prompt_file("output-schema: answer.json", "Sort.", ECHO);
    workspace.write("prompts/support/triage.md", &file).unwrap();
    let error = workspace.draft(&key).unwrap_err().to_string();
    assert_eq!(error, "prompts/support/answer.json: there is no such file");

    workspace.write("prompts/support/answer.json", "{}").unwrap();
    assert_eq!(json!(workspace.draft(&key).unwrap().attachments), json!({ "answer.json": "{}" }));
}

#[cfg(unix)]
#[test]
fn a_link_is_followed_inside_the_workspace_but_not_out_of_it() {
    let ((_folder, workspace), outside) = (empty(), TempDir::new().unwrap());
    workspace.write("prompts/real.md", "Inside.").unwrap();
    fs::write(outside.path().join("private.md"), "Outside.").unwrap();
    let link = |target: &Path, path: &str| {
        std::os::unix::fs::symlink(target, workspace.root().join(path)).unwrap();
    };
    link(Path::new("real.md"), "prompts/alias.md");
    link(&outside.path().join("private.md"), "prompts/leak.md");
    link(outside.path(), "prompts/folder");

    workspace.draft(&"alias".parse().unwrap()).unwrap();
    for key in ["leak", "folder/private"] {
        let error = workspace.draft(&key.parse().unwrap()).unwrap_err().to_string();
        assert_mentions(&error, &[&format!("prompts/{key}.md"), "outside the workspace"]);
    }
}

#[test]
fn a_csv_suite_is_read_with_the_columns_of_its_policy() {
    let (_folder, workspace) = empty();
    workspace.write("prompts/suites/a/b.csv", "text,category\nRefund,billing\n").unwrap();
    let policy = "min-cases: 1\ncolumns: { text: ticket, category: expected }";
    workspace.write("prompts/suites/a/b.yaml", policy).unwrap();

    assert_fields(
        &json!(workspace.suites().unwrap()),
        json!([{
            "promptKey": "a/b",
            "cases": [{ "variables": { "ticket": "Refund" }, "expect": { "equals": "billing" } }],
            "policy": { "min-cases": 1 },
        }]),
    );
}

#[test]
fn a_broken_or_ambiguous_suite_names_its_file() {
    let (_folder, workspace) = empty();
    workspace.write("prompts/suites/triage.jsonl", &format!("{}\n\n{{oops\n", case(1))).unwrap();
    assert_mentions(&workspace.suites().unwrap_err().to_string(), &["suites/triage.jsonl:3"]);

    workspace.write("prompts/suites/triage.csv", "ticket,expected\na,b\n").unwrap();
    assert_mentions(&workspace.suites().unwrap_err().to_string(), &["triage.csv", "triage.jsonl"]);
}

#[test]
fn the_settings_file_above_a_folder_marks_the_workspace() {
    let (folder, workspace) = empty();
    workspace.write("promptgate.yaml", "key-file: secret/key").unwrap();
    workspace.write("prompts/support/triage.md", "Sort.").unwrap();
    let below = folder.path().join("prompts/support");

    let file = Workspace::find_settings(&below);
    let found = Workspace::open(&below, file.as_deref(), Sources::default()).unwrap();

    assert_eq!(found.root(), folder.path());
    assert_eq!(found.settings.key_file, folder.path().join("secret/key"));
}

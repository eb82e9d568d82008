//! Whatever makes `data/` keeps it from other accounts and from git.

#![cfg(unix)]

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt as _;

use crate::support::Shell;

const SECRETS: [&str; 4] =
    ["data/promptgate.db", "data/promptgate.db-wal", "data/promptgate.db-shm", "data/signing.key"];

fn mode(shell: &Shell, path: &str) -> u32 {
    fs::metadata(shell.path(path)).unwrap().permissions().mode() & 0o777
}

fn set_mode(shell: &Shell, path: &str, mode: u32) {
    fs::set_permissions(shell.path(path), Permissions::from_mode(mode)).unwrap();
}

#[track_caller]
fn assert_private(shell: &Shell, folder: &str, files: &[&str]) {
    assert_eq!(mode(shell, folder), 0o700);
    assert_eq!(shell.read(&format!("{folder}/.gitignore")), "*\n");
    for file in files {
        assert_eq!(mode(shell, file), 0o600, "{file}");
    }
}

#[test]
fn init_and_user_add_make_it_private() {
    let shell = Shell::new();
    shell.run("init").says(0, "created data/.gitignore");
    assert_private(&shell, "data", &[]);

    let shell = Shell::new();
    shell
        .run_with_input("user add kim --role admin --password-stdin", "a long password")
        .says(0, "");
    assert_private(&shell, "data", &SECRETS[..1]);
}

#[test]
fn serve_and_backup_make_theirs_private_and_close_what_was_left_open() {
    let shell = Shell::new();
    let server = shell.serve();
    assert_private(&shell, "data", &SECRETS);
    shell.run("backup --out copy").says(0, "");
    assert_private(&shell, "copy", &["copy/promptgate.db", "copy/signing.key"]);
    drop(server);

    set_mode(&shell, "data", 0o755);
    SECRETS.iter().for_each(|file| set_mode(&shell, file, 0o644));
    fs::remove_file(shell.path("data/.gitignore")).unwrap();
    let _server = shell.serve();
    assert_private(&shell, "data", &SECRETS);
}

#[test]
fn a_folder_with_other_files_stays_open_and_only_ours_are_ignored() {
    let shell = Shell::new();
    shell.write("data/tickets.csv", "");
    shell.write("data/.gitignore", "*.tmp");
    set_mode(&shell, "data", 0o755);
    for _ in 0..2 {
        let _server = shell.serve();
        assert_eq!(SECRETS.map(|file| mode(&shell, file)), [0o600; 4]);
    }
    assert_eq!(mode(&shell, "data"), 0o755);
    let rules = shell.read("data/.gitignore");
    let mut rules: Vec<&str> = rules.lines().collect();
    rules.sort_unstable();
    assert_eq!(rules, ["*.tmp", "/promptgate.db*", "/runs/", "/signing.key*", "/usage/"]);
}

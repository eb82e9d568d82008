//! What makes the command line feel at home in a shell.

use server::testing::assert_published;

use crate::support::Shell;

const HEADING: &str = "# Command line\n\n\
    Generated from `--help`. The commands that talk to a server use `http://127.0.0.1:8080` unless\n\
    `PROMPTGATE_URL` is set. `user`, `token` and `backup` work on the database, and the rest on the workspace.\n";

fn sections(shell: &Shell, command: &str) -> String {
    let help = shell.run(format!("{command} --help").trim()).says(0, "Usage:").out;
    let listed = help.split("\n\n").find_map(|part| part.strip_prefix("Commands:\n"));
    let names = listed
        .unwrap_or_default()
        .lines()
        .filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    let below: String = (names.filter(|name| !["", "help"].contains(name)))
        .map(|name| sections(shell, format!("{command} {name}").trim()))
        .collect();
    if command.is_empty() {
        return format!("\n```text\n{help}```\n{below}");
    }
    let own = help.split("\n\n").filter(|part| !part.starts_with("Options of every command"));
    let own = own.map(|part| part.replace("\n  -h, --help", "\n\0"));
    let own: Vec<_> = own.map(|part| part.split("\n\0").next().unwrap().to_owned()).collect();
    let own: Vec<_> = own.into_iter().filter(|part| part != "Options:").collect();
    if below.is_empty() {
        format!("\n## {command}\n\n```text\n{}```\n", own.join("\n\n"))
    } else {
        below
    }
}

#[test]
fn the_published_reference_is_the_help() {
    let mut shell = Shell::new();
    shell.variables.push(("COLUMNS", "110".into()));
    let lines = sections(&shell, "");
    let lines: String = lines.lines().flat_map(|line| [line.trim_end(), "\n"]).collect();
    assert_published("docs/cli.md", &format!("{HEADING}{lines}"));
}

#[test]
fn completions_know_the_commands_and_their_flags() {
    for shell in ["bash", "zsh", "fish"] {
        Shell::new().run(&format!("completions {shell}")).says(0, "rollback").says(0, "emergency");
    }
}

#[test]
fn an_error_shows_its_line_and_colour_waits_to_be_wanted() {
    let mut shell = Shell::new();
    shell.write("prompts/p.md", "Fine.\n안녕 {{ name\n");
    for command in ["freeze p v1 -m x", "check"] {
        let ran = shell.run(command);
        assert!(ran.err.contains("    2 | 안녕 {{ name\n      |      ^"), "{ran:#?}");
        assert!(!ran.err.contains('\u{1b}'));
    }
    shell.variables.push(("CLICOLOR_FORCE", "1".into()));
    shell.run("freeze p v1 -m x").says(2, "\u{1b}[31m");

    shell.write("promptgate.yaml", "databse: postgres://ada:secret@db/x");
    assert!(!shell.run("pin").says(2, "databse").err.contains("secret"));
}

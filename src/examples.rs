//! The examples under each command's `--help`.

use clap::Command;

/// A command's example starts with its words, and `#` starts a remark.
const EXAMPLES: &str = r#"
demo
demo --provider-url http://127.0.0.1:11434/v1 --model llama3.2
serve
serve --listen 0.0.0.0:8080 --database postgres://promptgate@db/promptgate
init
init --provider-url https://api.openai.com/v1 --model gpt-5-mini --api-key-env OPENAI_API_KEY
ship triage -m "Add examples of refunds"
ship triage -m "Add examples of refunds" --percent 10
pin  # after each edit of a prompt
check  # in CI; exits with 1 on drift
render triage --vars vars.json
assemble < input.json
freeze triage v2 -m "Add examples of refunds"
verify-manifest prompt-bundles/manifests/triage/v2.json
diff triage v1 v2
push
push triage
pull
eval triage v2
eval triage --working-tree --markdown summary.md  # in a pull request
add-case PACKAGE_ID --expected billing
replay triage v2
import folder ../app/prompts --model openai/gpt-5-mini
import folder ../app/templates --syntax format  # variables are written {name}
import prompty ../app/chat.prompty
import langfuse https://langfuse.example.com --provider openai
import promptfoo results.json triage v2
release triage v2 --to SHADOW -m "Our next candidate"
release triage v2 --to CANARY --guard -m "It passed its evaluation"
release triage v2 --to ACTIVE --dry-run  # ask the gate, and change nothing
shadow triage v2
rollout triage
quality triage
quality triage v2 --worst grounded
score REQUEST_ID thumbs false -m "It named the wrong team"
review triage
status
history triage
rollback triage -m "Refunds reach the wrong team"
rollback triage --to v1 --emergency -m "Refunds reach the wrong team"
follow triage --registry-scope acme -m "Their trial has ended"
approvals
approve APR-1f0c9a2e
reject APR-1f0c9a2e -m "The figures are from last week"
archive triage -m "The help desk has closed"
restore triage -m "The help desk has opened again"
evidence export --out evidence.jsonl
evidence public-key
evidence verify evidence.jsonl --key PUBLIC_KEY
evidence status
evidence checkpoint > checkpoint.txt
evidence erase --user u7 -m "The user asked for it"
backup --out /backups/monday
key list
key rotate
user add admin --role admin --password-stdin
user add admin --role admin --password-stdin --with-token  # prints only the token
user add mina --role editor --key-prefix support/ --password-stdin
user add production --role releaser --service
user grant mina --key-prefix support/ --scope staging --read-text
user list
user reset-password admin --password-stdin
user set-role reviewer --role auditor
user disable reviewer
user enable reviewer
user remove reviewer
token create --user admin --scope runtime --key triage --expires-in 90d
token list
token revoke TOKEN_ID
completions bash > ~/.local/share/bash-completion/completions/promptgate
completions zsh > ~/.zfunc/_promptgate
"#;

pub fn add(root: Command) -> Command {
    root.mut_subcommands(|command| add_below(command, ""))
}

fn add_below(command: Command, parents: &str) -> Command {
    let words = format!("{parents}{} ", command.get_name());
    let own = EXAMPLES.lines().filter(|line| format!("{line} ").starts_with(&words));
    let lines: String = own.map(|line| format!("\n  promptgate {line}")).collect();
    let heading = *command.get_styles().get_header();
    command
        .after_help(format!("{heading}Examples:{heading:#}{lines}"))
        .mut_subcommands(|command| add_below(command, &words))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cli::Cli;

    #[test]
    fn every_example_is_a_valid_command() {
        for line in EXAMPLES.trim().lines() {
            let typed = line.split(['<', '>']).next().unwrap();
            let words = shlex::split(&format!("promptgate {typed}")).unwrap();
            if let Err(error) = Cli::described().try_get_matches_from(words) {
                panic!("{line}: {error}");
            }
        }
    }

    #[test]
    fn every_command_has_an_example_and_every_argument_its_help() {
        let root = Cli::described();
        let mut open: Vec<&Command> = root.get_subcommands().collect();
        let mut bare = Vec::new();
        while let Some(command) = open.pop() {
            let name = command.get_name();
            assert!(command.get_after_help().unwrap().to_string().contains(name), "{name}");
            let silent = command.get_arguments().filter(|argument| argument.get_help().is_none());
            bare.extend(silent.map(|argument| format!("{name} {}", argument.get_id())));
            open.extend(command.get_subcommands());
        }
        assert_eq!(bare, [""; 0]);
    }
}

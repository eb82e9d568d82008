//! `ship`, from a workspace's files.

use server::testing::TestApp;

use crate::fixtures::{ECHO, cases, prompt_file};
use crate::support::{Ran, Shell};

struct Shipper {
    shell: Shell,
    _app: TestApp,
}

impl Shipper {
    /// `triage` v1 is live, by a first `ship`.
    async fn new() -> Self {
        let (app, mut shell) = (TestApp::start().await, Shell::new());
        let grant = domain::access::NewToken::unrestricted(domain::access::TokenScope::Admin);
        let token =
            app.node.accounts.create_token(&"admin".parse().unwrap(), grant, None).await.unwrap();
        shell.variables =
            vec![("PROMPTGATE_URL", app.url.clone()), ("PROMPTGATE_TOKEN", token.secret)];
        shell.write(
            "prompts/suites/triage.jsonl",
            cases(20).iter().map(|it| format!("{it}\n")).collect::<String>(),
        );
        let it = Self { shell, _app: app };
        it.ship("Sort.", ECHO, "").says(0, "v1 answers all traffic");
        it
    }

    fn ship(&self, system: &str, user: &str, flags: &str) -> Ran {
        self.shell.write("prompts/triage.md", prompt_file("", system, user));
        self.shell.run(format!("ship triage -m Edited {flags}").trim_end())
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn one_command_takes_an_edit_to_a_guarded_canary_and_a_second_changes_nothing() {
    let it = Shipper::new().await;
    for _ in 0..2 {
        it.ship("Sort well.", ECHO, "").says(0, "Evaluated  20").says(0, "v2 has 5%");
    }
    let board = it.shell.run("status --json").json();
    assert_eq!(board["bundles"].as_array().unwrap().len(), 2);
    assert_eq!(board["bundles"][0]["canary"]["guard"]["steps"].as_array().unwrap().len(), 3);
    it.shell.run("status").says(0, "Ready for ACTIVE").says(0, "100% as live");
    it.shell.run("check").says(0, "No drift");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_worse_edit_stops_with_its_lost_cases_and_leaves_the_way_free() {
    let it = Shipper::new().await;
    let worse =
        it.ship("Sort.", "{{ ticket | replace('1', 'x') }}", "").says(1, "EMPIRICAL_EVAL_MISSING");
    worse.says(1, r#"Lost case 10, "ticket: ticket 10""#).says(1, "and 1 more");
    it.ship("Sort.", "{{ ticket }} ", "--version v2").says(1, "v2");
    it.ship("Sort better.", ECHO, "--version best --percent 10").says(0, "best has 10%");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_version_that_was_rolled_back_is_not_shipped_again_by_a_rerun() {
    let it = Shipper::new().await;
    it.ship("Sort well.", ECHO, "").says(0, "v2 has 5%");
    it.shell.run("rollback triage -m Wrong").says(0, "EXECUTED");
    it.ship("Sort well.", ECHO, "").says(1, "v2 was rolled back");
    it.ship("Sort well.", ECHO, "--version again").says(1, "v2 was rolled back");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_move_names_the_scopes_that_it_leaves_behind_and_they_can_follow_again() {
    let it = Shipper::new().await;
    it.ship("Sort well.", ECHO, "").says(0, "v2 has 5%");
    it.shell.run("release triage v2 --to ACTIVE -m Quiet").says(0, "Applied");
    it.shell.run("rollback triage --registry-scope acme -m Theirs").says(1, "UNKNOWN_SCOPE");
    it.shell
        .run("release triage v1 --to SHADOW --registry-scope acme -m Theirs")
        .says(0, "Applied");
    it.shell.run("rollback triage --registry-scope acme -m Theirs").says(0, "v2 → v1");
    it.ship("Sort best.", ECHO, "").says(0, "v3 has 5%");
    it.shell.run("release triage v3 --to ACTIVE -m Quiet").says(0, "acme stays on v1");
    it.shell.run("follow triage --registry-scope acme -m Mended").says(0, "serves v3");
    it.shell.run("rollback triage -m Back").says(0, "v3 → v2");
    it.shell.run("history triage --registry-scope acme --at 2999-01-01T00:00:00Z").says(0, "v2");
    it.shell
        .run("follow triage --registry-scope acme -m Again")
        .says(1, "no ACTIVE version of its own");
}

#[tokio::test(flavor = "multi_thread")]
async fn an_edit_is_evaluated_while_another_version_is_the_canary() {
    let it = Shipper::new().await;
    it.ship("Sort well.", ECHO, "").says(0, "v2 has 5%");
    it.ship("Sort.", "{{ ticket | replace('1', 'x') }}", "").says(1, "Lost case 10");
    it.ship("Sort best.", ECHO, "").says(1, "Evaluated  20").says(1, "v2 is already CANARY");
    it.shell.run("status").says(0, "Another version is in its way");
}

#[tokio::test(flavor = "multi_thread")]
async fn it_says_so_where_it_would_change_nothing() {
    let it = Shipper::new().await;
    it.ship("Sort.", ECHO, "--version same").says(1, "the same content as v1, which is live");
    it.ship("Sort well.", ECHO, "").says(0, "v2 has 5%");
    it.ship("Sort well.", ECHO, "--percent 20").says(1, "a canary already, at 5%");
}

#[tokio::test(flavor = "multi_thread")]
async fn it_names_a_scope_that_is_not_the_global_one() {
    let it = Shipper::new().await;
    it.ship("Sort well.", ECHO, "--registry-scope acme").says(0, "of the traffic in acme");
    it.shell.run("rollout triage --registry-scope acme").says(0, "v2");
}

#[tokio::test(flavor = "multi_thread")]
async fn the_newest_version_is_the_highest_number_whatever_it_was_made_from() {
    let it = Shipper::new().await;
    for (version, parent) in [("v2", "v1"), ("v3", "v2"), ("v4", "v1")] {
        it.shell.write("prompts/triage.md", prompt_file("", version, ECHO));
        it.shell.run("pin").says(0, "triage");
        it.shell
            .run(&format!("freeze triage {version} --parent {parent} -m Edited"))
            .says(0, version);
    }
    it.ship("Sort best.", ECHO, "").says(0, "v5 has 5%");
    let manifest = it.shell.read("prompt-bundles/manifests/triage/v5.json");
    assert!(manifest.contains(r#""parentVersion": "v4""#), "{manifest}");
}

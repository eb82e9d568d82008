//! Where skills are found, and how they reach a request.

use std::fs;

use serde_json::json;
use server::testing::{Client, TestDatabase};

use crate::cli_server::served;
use crate::support::Shell;

fn skill(node: &str, body: &str) -> String {
    format!("---\nnode: {node}\nversion: 2.10\n---\n{body}\n")
}

/// A workspace whose `analyst` the built-in `quote-sources` joins, and a home folder in it.
fn workspace() -> Shell {
    let mut shell = Shell::new();
    shell.variables.push(("HOME", shell.path("home").display().to_string()));
    shell.write("prompts/analyst.md", "Base");
    shell.write("promptgate.yaml", "skill-folders: [team, more]");
    ["team", "more"].iter().for_each(|folder| fs::create_dir(shell.path(folder)).unwrap());
    shell
}

fn system(shell: &Shell, role: &str) -> String {
    let assembly = json!({ "roleType": role }).to_string();
    let answer = shell.run_with_input("render analyst --assembly - --json", &assembly).json();
    answer["messages"][0]["content"].as_str().unwrap().to_owned()
}

#[test]
fn each_tier_replaces_the_ones_before_it_in_either_layout() {
    for layouts in [[".md", "/SKILL.md"], ["/SKILL.md", ".md"]] {
        let shell = workspace();
        assert!(system(&shell, "audit").contains("## Skill: quote-sources\nA reviewer"));
        shell.run("freeze analyst v0 -m First").says(0, "quote-sources:1.0  built in (not pinned)");

        let tiers = [
            ("home/.promptgate/skills", "home"),
            (".promptgate/skills", "project"),
            ("skills", "workspace"),
            ("team", "configured"),
            ("more", "configured"),
        ];
        for (index, (folder, tier)) in tiers.into_iter().enumerate() {
            let path = format!("{folder}/quote-sources{}", layouts[index % 2]);
            shell.write(&path, skill("analyst", folder));
            assert_eq!(
                system(&shell, "audit"),
                format!("Base\n\n## Skill: quote-sources\n{folder}")
            );

            let source = path.replace("home/", "~/");
            let freeze = format!("freeze analyst v{} -m Next", index + 1);
            shell.run(&freeze).says(0, &format!("skill quote-sources:2.10  {source}"));
            let origin = json!({
                "name": "quote-sources", "version": "2.10",
                "tier": tier, "source": source, "pinned": tier != "home",
            });
            assert_eq!(shell.run(&format!("{freeze} --json")).json()["skills"], json!([origin]));
        }
    }
}

#[test]
fn a_disabled_skill_hides_its_namesake_and_a_type_narrows_one() {
    let shell = workspace();
    assert_eq!(system(&shell, "other"), "Base");
    shell.write("skills/off.md", "---\nname: quote-sources\nenabled: false\n---\n");
    assert_eq!(system(&shell, "audit"), "Base");
}

#[test]
fn a_skills_tier_is_no_part_of_the_hash_but_its_text_is() {
    let hash = |path: &str, body: &str| {
        let shell = workspace();
        shell.write(path, skill("analyst", body));
        shell.run("freeze analyst v1 -m First --json").json()["bundleHash"].take()
    };
    let at_home = hash("home/.promptgate/skills/tone.md", "Be kind.");
    assert_eq!(at_home, hash("skills/tone/SKILL.md", "Be kind."));
    assert_ne!(at_home, hash("skills/tone/SKILL.md", "Be curt."));
}

#[test]
fn one_folder_cannot_hold_a_name_twice_but_a_skill_may_have_other_files() {
    let shell = workspace();
    shell.write("skills/tone/SKILL.md", skill("analyst", "Be kind."));
    shell.write("skills/tone/notes.md", "For another tool");
    assert_eq!(system(&shell, ""), "Base\n\n## Skill: tone\nBe kind.");
    shell.write("skills/tone.md", skill("analyst", "Be curt."));
    shell.run("render analyst").says(2, "skills/tone.md: skills/tone/SKILL.md is also named");
}

#[test]
fn a_skill_that_joins_nothing_or_is_cut_and_a_missing_folder_draw_warnings() {
    let shell = workspace();
    shell.write("skills/lost.md", skill("analist", "Be kind."));
    shell.write("skills/long.md", skill("analyst", &"가".repeat(501)));
    fs::remove_dir(shell.path("more")).unwrap();
    shell
        .run("pin")
        .says(0, "skills/lost.md: no prompt has the node `analist`")
        .says(0, "skill `long` is cut from 501 characters to 500")
        .says(0, "more: there is no such folder");
}

#[tokio::test]
async fn a_node_serves_the_frozen_skill_whatever_is_on_its_disk() {
    let database = TestDatabase::new().await;
    let (shell, server) = served(&database);
    shell.write("prompts/greet.md", "---\nmodel: local/smol\n---\nBase");
    shell.write("skills/tone.md", skill("greet", "Be kind."));
    shell.run("freeze greet v1 -m First").says(0, "skills/tone.md");
    shell.run("push").says(0, "greet");
    shell.run("release greet v1 --to ACTIVE -m Go").says(0, "Applied");
    drop(server);

    shell.write("skills/tone.md", skill("greet", "Be curt."));
    shell.write("skills/late.md", skill("greet", "Be late."));
    shell.write("skills/broken.md", "No front matter");
    let server = shell.serve();
    let token = shell.run("token create --user admin --scope runtime").out;
    let client = Client::new(&server.url).with_token(token.trim());
    let answer = client.post("/api/v1/render", json!({ "promptKey": "greet" })).await.json_of(200);
    assert_eq!(answer["messages"][0]["content"], "Base\n\n## Skill: tone\nBe kind.");
}

#[test]
fn a_misplaced_skill_or_axes_file_draws_a_warning_and_a_readme_none() {
    let shell = workspace();
    let strays = [
        "skills/team/tone.md",
        "skills/team/deep/SKILL.md",
        "skills/tone/SKILLS.md",
        "skills/tone.markdown",
        "prompts/axes.yml",
    ];
    strays.iter().for_each(|path| shell.write(path, skill("analyst", "Be kind.")));
    shell.write("promptgate.yaml", "skill-folders: [skills/listed]");
    shell.write("skills/listed/calm.md", skill("analyst", "Be calm."));
    shell.write("skills/kind/SKILL.md", skill("analyst", "Be kind."));
    shell.write("skills/kind/references/notes.md", "For another tool");
    shell.write("skills/README.md", "Our skills");
    shell.run("pin").says(0, "");

    let warnings = shell.run("check --json").says(0, "").json()["warnings"].take();
    assert_eq!(warnings.as_array().unwrap().len(), strays.len(), "{warnings}");
    for path in strays {
        assert!(warnings.to_string().contains(&format!("{path}: this is not read")), "{warnings}");
    }
}

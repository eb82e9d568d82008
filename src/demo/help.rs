//! The demo's prompt that is fluent and wrong. Its v2 drops three examples, which the suite has no
//! case for. So it passes, becomes a canary, and is stopped by what a monitor sees in traffic.

use engine::input::from_json_lines;
use serde::Deserialize;
use serde_json::json;

use super::client::DemoClient;
use crate::failure::Result;
use crate::sample;
use crate::workspace::Workspace;

pub const KEY: &str = "help";
/// The suite has only the first so many topics.
const TESTED_TOPICS: usize = 5;
const CUSTOMERS: usize = 5;

#[derive(Deserialize)]
struct Topic {
    article: String,
    /// What a right answer says.
    fact: String,
    questions: [String; 5],
}

fn topics() -> Result<Vec<Topic>> {
    let lines = from_json_lines(include_str!("help/topics.jsonl"))?;
    Ok(lines.into_iter().map(|(_, topic)| topic).collect())
}

pub fn write_prompts(workspace: &Workspace, model: &str) -> Result<()> {
    let mut suite = String::new();
    for Topic { article, fact, questions } in topics()?.into_iter().take(TESTED_TOPICS) {
        for question in questions {
            let variables = json!({ "question": question, "article": article });
            suite +=
                &format!("{}\n", json!({ "variables": variables, "expect": { "contains": fact } }));
        }
    }
    workspace.write("prompts/suites/help.jsonl", &suite)?;
    workspace.write(
        "prompts/suites/help.yaml",
        &sample::prompt(include_str!("help/policy.yaml"), model),
    )?;
    let versions = [
        ("v1", "Answer from the help articles", include_str!("help/v1.md")),
        (
            "v2",
            "Save tokens: drop three examples that look like repeats",
            include_str!("help/v2.md"),
        ),
    ];
    super::freeze_in_turn(
        workspace,
        KEY,
        versions.map(|(name, why, file)| (name, why, sample::prompt(file, model))),
    )
}

pub async fn send_traffic(client: DemoClient<'_>) -> Result<()> {
    client.release("v1", "ACTIVE", None).await?;
    client.evaluate("v2").await?;
    client.release("v2", "SHADOW", None).await?;
    client.release("v2", "CANARY", Some(10)).await?;
    let topics = topics()?;
    for round in 0..CUSTOMERS {
        for Topic { article, questions, .. } in &topics {
            let variables = json!({ "question": questions[round], "article": article });
            client.ask(json!({ "variables": variables, "event": { "userId": format!("customer-{round}") } })).await?;
        }
    }
    client.wait_for("/api/v1/rollouts?promptKey=help", "/rollouts/0/ending").await
}

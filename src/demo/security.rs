//! The demo's second prompt: security events through v19 and v20, so that the inspector has work.

use engine::input::from_json_lines;
use regex::Regex;

use serde::Deserialize;
use serde_json::{Value, json};

use super::client::DemoClient;
use super::script;
use crate::failure::{Failure, Result};
use crate::starters::{embed, for_model};
use crate::workspace::Workspace;

pub const KEY: &str = "cortex.security-decision";
const SUITE: &str = include_str!("../../prompts/suites/cortex.security-decision.jsonl");
const DAMAGE: &str = include_str!("security/damage.jsonl");

/// A way in which an application spoils a prompt between the render and the model.
#[derive(Deserialize)]
struct Damage {
    fault: String,
    find: String,
    put: String,
}

pub fn write_prompts(workspace: &Workspace, model: &str) -> Result<()> {
    let files = embed![
        "prompts/cortex/dictionary.yaml",
        "prompts/cortex/golden.jsonl",
        "prompts/cortex/minimum-actions.yaml",
        "prompts/cortex/reason-codes.yaml",
        "prompts/suites/cortex.security-decision.jsonl",
        "prompts/suites/cortex.security-decision.yaml",
    ];
    files.into_iter().try_for_each(|(path, text)| workspace.write(path, text))?;
    let v20 = include_str!("../../prompts/cortex.security-decision.md");
    let versions = [
        ("v19", "Give each source a section", include_str!("security/v19.md")),
        ("v20", "Draw the facts from a dictionary", v20),
    ];
    let versions = versions.map(|(name, message, file)| (name, message, for_model(file, model)));
    super::freeze_in_turn(workspace, KEY, versions)
}

/// Takes v20 to a canary beside v19, and sends each of the suite's events in both ways.
pub async fn send_traffic(client: DemoClient<'_>) -> Result<()> {
    client.release("v19", "ACTIVE", None).await?;
    client.evaluate("v20").await?;
    client.release("v20", "SHADOW", None).await?;
    client.release("v20", "CANARY", Some(50)).await?;

    let damage = from_json_lines::<Damage>(DAMAGE)?;
    for (number, case) in from_json_lines::<Value>(SUITE)? {
        let request = |way: &str| {
            let (id, target) = (format!("{way}-{number}"), &case["variables"]["request"]["target"]);
            let event = json!({ "id": id, "userId": format!("user-{id}"), "resourceUri": target });
            json!({ "promptKey": KEY, "variables": case["variables"], "event": event })
        };
        client.ask(request("gateway")).await?;
        let spoilt = damage.get(number % (damage.len() + 2)).map(|(_, damage)| damage);
        let version = if number % 5 == 0 { "v19" } else { "v20" };
        render_and_report(client, request("direct"), version, spoilt).await?;
    }
    Ok(())
}

async fn render_and_report(
    client: DemoClient<'_>,
    mut request: Value,
    version: &str,
    damage: Option<&Damage>,
) -> Result<()> {
    request["event"]["sessionId"] = json!(damage.map(|damage| &damage.fault));
    // The canary's salt is random, and every demo should show the same findings.
    let mut rendered = Value::Null;
    while rendered["promptVersion"] != version {
        request["event"]["userId"] = format!("user-{}", server::random_secret::<3>()).into();
        rendered = client.post("/api/v1/render", &request).await?;
    }
    let user = &mut rendered["messages"][1]["content"];
    if let Some(Damage { find, put, .. }) = damage {
        let find = Regex::new(find).map_err(Failure::bad_input)?;
        *user = find.replace(user.as_str().unwrap_or_default(), put).into();
    }
    let answer = script::reply(user.as_str().unwrap_or_default());
    let report = json!({
        "requestId": rendered["requestId"],
        "request": request,
        "messages": rendered["messages"],
        "answer": answer,
    });
    client.post("/api/v1/evidence", &report).await.map(drop)
}

use domain::{Object, PromptKey};
use leptos::prelude::*;
use serde_json::{Value, json};

use crate::components::CopyButton;
use crate::components::{Card, Prose};

#[component]
pub fn Snippets(url: String, key: PromptKey, variables: Object) -> impl IntoView {
    let (model, base) = (json!(format!("prompt/{key}")), json!(format!("{url}/v1")));
    let fields = json!({ "variables": variables, "event": { "userId": "user-7" } });
    let in_python = python(&fields);
    let curl = format!(
        "curl {url}/v1/chat/completions \\\n  -H \"Authorization: Bearer $APP_TOKEN\" --json @- <<'JSON'\n\
         {{\"model\": {model},\n \"promptgate\": {fields}}}\nJSON\n"
    );
    let python = format!(
        "import os\nfrom openai import OpenAI\n\n\
         client = OpenAI(base_url={base}, api_key=os.environ[\"APP_TOKEN\"])\n\
         answer = client.chat.completions.create(\n    model={model},\n    messages=[],\n    \
         extra_body={{\"promptgate\": {in_python}}},\n)\nprint(answer.choices[0].message.content)\n"
    );
    let typescript = format!(
        "import OpenAI from \"openai\";\n\n\
         const client = new OpenAI({{ baseURL: {base}, apiKey: process.env.APP_TOKEN }});\n\
         const request = {{\n  model: {model},\n  messages: [],\n  promptgate: {fields},\n}};\n\
         const answer = await client.chat.completions.create(request);\n\
         console.log(answer.choices[0].message.content);\n"
    );
    let snippet = |(name, text): (&'static str, String)| {
        view! {
            <details name="snippet" open=name == "curl">
                <summary>{name}</summary>
                <pre class="bytes code-sample" tabindex="0"><code>{text.clone()}</code></pre>
                <CopyButton text />
            </details>
        }
    };
    let snippets = [("curl", curl), ("Python", python), ("TypeScript", typescript)].map(snippet);
    view! {
        <Card title=t!("call-it")>
            <p class="muted"><Prose text=t!("put-a-runtime-token-in") /></p>
            {snippets}
        </Card>
    }
}

fn python(value: &Value) -> String {
    match value {
        Value::Array(items) => {
            format!("[{}]", items.iter().map(python).collect::<Vec<_>>().join(", "))
        }
        Value::Object(fields) => {
            let fields =
                fields.iter().map(|(name, value)| format!("{}: {}", json!(name), python(value)));
            format!("{{{}}}", fields.collect::<Vec<_>>().join(", "))
        }
        Value::String(_) => value.to_string(),
        scalar => engine::text::python_str(scalar).into_owned(),
    }
}

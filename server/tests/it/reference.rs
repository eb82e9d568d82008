//! The references that are generated from the code.

use serde_json::{Value, json};
use server::Settings;
use server::testing::{TestApp, assert_published, published};

use crate::support::*;

#[tokio::test]
async fn the_published_openapi_document_is_the_one_that_is_served() {
    let app = TestApp::start().await;
    let document = app.anonymous.get("/api/v1/openapi.json").await.json_of(200);
    assert_published("docs/openapi.json", &format!("{document:#}\n"));
}

#[tokio::test]
async fn the_document_has_every_route_with_its_answer_and_no_loose_reference() {
    let app = TestApp::with_settings("base-path: /tools/prompts").await;
    let document = app.anonymous.get("/api/v1/openapi.json").await.json_of(200);
    assert_eq!(document["servers"], json!([{ "url": "/tools/prompts" }]));

    let mut ids = std::collections::BTreeSet::new();
    for route in app.routes.iter().filter(|route| !route.path.starts_with("/contexa")) {
        let method = route.method.as_str().to_lowercase();
        let operation = &document["paths"][route.path.replace('*', "")][method];
        let answers = operation["responses"].as_object().expect(&route.path);
        assert!(answers.keys().any(|status| status.starts_with('2')), "{}", route.path);
        assert!(ids.insert(text(&operation["operationId"])), "{}", route.path);
    }
    for reference in document.to_string().split(r##""$ref":"#"##).skip(1) {
        let pointer = reference.split('"').next().unwrap();
        assert!(document.pointer(pointer).is_some(), "{pointer}");
        // Two types of one name would swap their numbers whenever routes are added.
        assert!(!pointer.ends_with(|c: char| c.is_ascii_digit()), "{pointer} needs a name");
    }
}

#[test]
fn the_settings_page_lists_every_key() {
    const MARK: &str = "<!-- The rest is generated from the code. -->\n";
    let generator =
        schemars::generate::SchemaSettings::default().with(|it| it.inline_subschemas = true);
    let schema = json!(generator.into_generator().into_root_schema_for::<Settings>());
    let page = published("docs/settings.md");
    let (written, _) = page.split_once(MARK).unwrap();
    let table = format!("| Key | Default | Meaning |\n|---|---|---|\n{}", rows("", &schema));
    assert_published("docs/settings.md", &format!("{written}{MARK}\n{table}"));
}

fn rows(prefix: &str, object: &Value) -> String {
    let row = |(name, field): (&String, &Value)| {
        let key = format!("{prefix}{name}");
        if field["properties"].is_object() {
            return rows(&format!("{key}."), field);
        }
        let is_required =
            object["required"].as_array().is_some_and(|all| all.contains(&json!(name)));
        let default = match field["default"].to_string().as_str() {
            _ if is_required => "Required".to_owned(),
            "null" | "[]" | "{}" | "\"\"" => String::new(),
            value => format!("`{}`", value.trim_matches('"')),
        };
        let about = field["description"].as_str().ok_or(&key).unwrap().replace('\n', " ");
        let choices = match choices(field).join(", ") {
            none if none.is_empty() => none,
            all => format!(" Takes {all}."),
        };
        let each = &field["additionalProperties"];
        let below = if each["properties"].is_object() {
            rows(&format!("{key}.NAME."), each)
        } else {
            String::new()
        };
        format!("| `{key}` | {default} | {about}{choices} |\n{below}")
    };
    object["properties"].as_object().unwrap().iter().map(row).collect()
}

fn choices(field: &Value) -> Vec<String> {
    let list = |name: &str| field[name].as_array().cloned().unwrap_or_default();
    let own = list("enum").into_iter().filter(Value::is_string).chain(field.get("const").cloned());
    let nested = list("oneOf").into_iter().chain(field.get("items").cloned());
    own.map(|value| format!("`{}`", text(&value)))
        .chain(nested.flat_map(|it| choices(&it)))
        .collect()
}

use domain::Limits;
use engine::freeze::Library;
use serde_json::{Value, json};

use crate::support::*;

fn body(file: &str) -> Result<Value, String> {
    let body = freeze(file).langfuse_body(&Limits::default());
    body.map(|body| json!(body)["prompt"].clone()).map_err(|why| why.to_string())
}

#[test]
fn one_section_is_text_in_any_syntax_and_more_are_a_chat() {
    let expected = json!(r#"Say {"to": {"name": "{{이름}}"}} {{x}}}"#);
    assert_eq!(
        body(r#"Say {"to": {"name": "{{ 이름 }}"}} {{ x }}}{# why #}"#),
        Ok(expected.clone())
    );
    let format = r#"Say {{"to": {{"name": "{이름}"}}}} {x}}}"#;
    assert_eq!(body(&format!("---\nsyntax: format\n---\n{format}")), Ok(expected));

    let chat = "=== SYSTEM ===\nSort.\n=== MESSAGES ===\nshots\n=== HISTORY ===\nchatHistory\n=== USER ===\n{{ q }}";
    let expected = json!([
        { "role": "system", "content": "Sort." },
        { "type": "placeholder", "name": "shots" },
        { "type": "placeholder", "name": "chatHistory" },
        { "role": "user", "content": "{{q}}" },
    ]);
    assert_eq!(body(chat), Ok(expected));
    let lone = json!([{ "role": "system", "content": "Sort." }]);
    assert_eq!(body("---\nlangfuse: { type: chat }\n---\nSort."), Ok(lone));
}

#[test]
fn skills_are_part_of_the_text() {
    let library = Library { skills: vec![skill("tone", KEY, "Be brief.")], ..Library::default() };
    let bundle = draft("Sort.").freeze(&library, &note("v1")).unwrap();
    let body = json!(bundle.langfuse_body(&Limits::default()).unwrap());
    assert_eq!(body["prompt"], "Sort.\n\n## Skill: tone\nBe brief.");
}

#[test]
fn what_their_clients_would_render_differently_is_refused() {
    for (file, why) in [
        ("{% if a %}x{% endif %}", "SYSTEM section has a condition"),
        ("=== USER ===\n{{ a.b }}", "USER section"),
        ("=== ASSISTANT ===\n{{ a | default('') }}", "ASSISTANT section"),
        ("---\nsyntax: format\n---\n{a:.1f}", "number format"),
        ("---\nsyntax: plain\n---\nWrite {{name}}.", r#""{{name}}.""#),
        (r#"{{ "{" }}{{ a }}}"#, r#""{{{a}}""#),
        (
            "---\nlangfuse: { type: text }\n---\n=== SYSTEM ===\na\n=== USER ===\nb",
            "has 2 messages",
        ),
        ("=== RESCORE ===\na", "nothing to send"),
    ] {
        let refusal = body(file).unwrap_err();
        assert!(refusal.contains(why), "{refusal}");
    }
}

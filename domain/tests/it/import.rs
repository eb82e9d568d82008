use domain::Limits;
use engine::import::{Converted, Models, from_langfuse, from_prompty, from_text};
use engine::prompt::Syntax;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use crate::support::*;

fn models() -> Models {
    Models { provider: "hosted".into(), fallback: Some(typed(json!("local/smol"))) }
}

fn messages(converted: &Converted, request: Value) -> Vec<String> {
    transcript(&preview(&freeze(&converted.text), request).unwrap().messages)
}

fn langfuse(fields: Value) -> Result<Converted, String> {
    let prompt = typed(merged(json!({ "name": "p", "version": 1, "type": "chat" }), fields));
    from_langfuse(&prompt, &models()).map_err(|error| error.to_string())
}

const PIECES: [&str; 17] = [
    "{",
    "}",
    "{{",
    "}}",
    "{%",
    "%}",
    "{#",
    "#}",
    "\n",
    " ",
    "---",
    "한",
    "\"",
    "\\",
    "{a}",
    "\n=== NOTES ===\n",
    "{{ a.b }}",
];

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(8), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn an_imported_text_renders_as_itself_with_only_its_variables_filled(
        pieces in prop::collection::vec(prop::sample::select([&PIECES[..], &["{{name}}", "{{ name }}"]].concat()), 0..12),
    ) {
        let text = format!(".{}.", pieces.concat());
        // Loose braces can meet around a letter, and then they are a variable.
        let text = text.replace("{a}}", "{a} }").replace('한', "한.");
        let converted = from_text(&text, None, &models()).unwrap();
        let filled = text.replace("{{name}}", "<v>").replace("{{ name }}", "<v>");
        let rendered = messages(&converted, json!({ "variables": { "name": "<v>" } }));
        prop_assert_eq!(rendered, [format!("system: {filled}")]);
    }
}

#[test]
fn single_braces_are_variables_only_on_request() {
    let variables = json!({ "variables": { "id": 7 } });
    let kept = from_text("GET /users/{id}", None, &models()).unwrap();
    assert_eq!(messages(&kept, json!({})), ["system: GET /users/{id}"]);
    assert!(kept.notes[0].contains("`{id}`") && kept.notes[0].contains("--syntax format"));
    for source in [r#"{{"a": {{"id": {id} }}}}"#, r#"{"a": {"id": {id} }}"#] {
        let converted = from_text(source, Some(Syntax::Format), &models()).unwrap();
        assert_eq!(messages(&converted, variables.clone()), [r#"system: {"a": {"id": 7 }}"#]);
    }
}

#[test]
fn front_matter_is_read_or_listed_and_a_rule_stays_text() {
    let file = "\u{feff}---\r\ntitle: T\r\nmodel: gpt-x\r\ntemperature: 0\r\n---\r\n=== SYSTEM ===\r\nA\r\n=== USER ===\r\nB\r\n";
    let converted = from_text(file, None, &models()).unwrap();
    assert_eq!(converted.notes, ["front matter not carried over: `title`"]);
    assert_eq!(messages(&converted, json!({})), ["system: A", "user: B"]);
    let model = json!(freeze(&converted.text).model());
    assert_eq!(
        (&model["model"], &model["parameters"]),
        (&json!("hosted/gpt-x"), &json!({ "temperature": 0 }))
    );

    let ruled = "---\nYou are kind: always.\n---\nMore.";
    assert_eq!(
        messages(&from_text(ruled, None, &models()).unwrap(), json!({})),
        [format!("system: {ruled}")]
    );
    assert_eq!(
        from_text("---\na: [\n---\nText", None, &models()).unwrap_err().line.map(|it| it > 1),
        Some(true)
    );
}

#[test]
fn a_langfuse_chat_comes_back_to_its_clients_as_it_was() {
    let turn = |role: &str, content: &str| json!({ "role": role, "content": content });
    let hole = |name: &str| json!({ "type": "placeholder", "name": name });
    let (system, ask) = (turn("system", r#"Say {"a":{"b":"{{x}}"}}"#), turn("user", "{{q}}"));
    for chat in [
        json!([system]),
        json!([system, ask, turn("assistant", "bug"), hole("chatHistory"), ask]),
        json!([hole("shots"), ask, hole("steps")]),
        json!([system, hole("a"), turn("assistant", "Ready"), ask, turn("assistant", "Kind:")]),
    ] {
        let config = json!({ "tier": "gold", "model": "gpt-x", "temperature": 0.5 });
        let bundle = freeze(&langfuse(json!({ "prompt": chat, "config": config })).unwrap().text);
        assert_eq!(json!(bundle.langfuse_body(&Limits::default()).unwrap())["prompt"], chat);
        let mut given = bundle.langfuse_config();
        given.shift_remove("promptgate");
        assert_eq!(json!(given), config);
        assert_eq!(json!(bundle.chat_parameters()), json!({ "temperature": 0.5 }));
    }
    let late = langfuse(json!({ "prompt": [ask, system] })).unwrap_err();
    assert!(late.contains("message 2 has the role `system`"), "{late}");
    let section =
        langfuse(json!({ "type": "text", "prompt": "{{#a}}x{{/a}}", "tags": ["t"] })).unwrap();
    assert_eq!(
        section.notes,
        ["kept as text, not as code: `{{#a}}`, `{{/a}}`", "tags not carried over: `t`"]
    );
}

#[test]
fn both_prompty_formats_give_the_same_conversation() {
    let first = "---\nname: Chat\nmodel:\n  configuration: { azure_deployment: gpt-x }\n  parameters: { max_tokens: 9 }\n---\n\
        system:\nHelp {{ name | upper }}.\n\nuser:\nHi\nassistant:\nHello\n\n\
        {% for item in history %}\n{{item.role}}:\n{{item.content}}\n{% endfor %}\n\nuser:\n{{question}}\n";
    let second = "---\nmodel: { id: gpt-x, options: { maxOutputTokens: 9 } }\ninputs:\n  - { name: history, kind: thread }\n---\n\
        Help {{ name | upper }}.\n# User:\nHi\n# Assistant:\nHello\n{{history}}\n# User:\n{{question}}";
    let request = json!({
        "variables": { "name": "ada", "question": "Why?" },
        "history": [{ "role": "user", "content": "Earlier" }],
    });
    for file in [first, second] {
        let converted = from_prompty(file, &models()).unwrap();
        assert_eq!(
            messages(&converted, request.clone()),
            ["system: Help ADA.", "user: Hi", "assistant: Hello", "user: Earlier", "user: Why?"]
        );
        let model = json!(freeze(&converted.text).model());
        assert_eq!(
            (&model["model"], &model["parameters"]),
            (&json!("hosted/gpt-x"), &json!({ "max_tokens": 9 }))
        );
    }
    let across = from_prompty("---\n---\nsystem:\n{% if a %}\nuser:\nHi\n{% endif %}", &models())
        .unwrap_err();
    assert!(
        across.message.contains("cannot reach from one role") && across.line == Some(4),
        "{across}"
    );
}

#[test]
fn no_text_of_a_file_goes_unsent_in_silence() {
    let import = |text| from_text(text, None, &models());
    let above = import("Rules\n=== USER ===\nAsk").unwrap();
    assert_eq!(messages(&above, json!({})), ["system: Rules", "user: Ask"]);
    let between = import("=== SYSTEM ===\nA\n=== EXAMPLES ===\nB\n=== USER 1 ===\nC").unwrap();
    assert_eq!(between.notes, ["sent only if a request names it as its `section`: `examples`"]);
    assert_says(import("Lost\n=== SYSTEM ===\nA").unwrap_err(), "would never be sent");

    let format = |text| from_text(text, Some(Syntax::Format), &models());
    assert_eq!(format(r#"Hi {0} {{"a": 1}}"#).unwrap_err().line, Some(1));
    assert_says(&format(r#"{"a": 1} {score:.1f}"#).unwrap().notes[0], "only a bare `{name}`");
}

#[test]
fn an_agents_history_stays_above_its_question_and_each_change_is_noted() {
    let hole = |name: &str| json!({ "type": "placeholder", "name": name });
    let chat = json!([
        { "role": "developer", "content": " Plan." }, hole("past"),
        { "role": "user", "content": "Why?" }, hole("steps"),
    ]);
    let converted = langfuse(json!({ "prompt": chat, "config": { "model": "hosted/m" } })).unwrap();
    let said = |text: &str| json!([{ "role": "assistant", "content": text }]);
    assert_eq!(
        messages(
            &converted,
            json!({ "history": said("Earlier"), "variables": { "steps": said("Step") } })
        ),
        ["system: Plan.", "assistant: Earlier", "user: Why?", "assistant: Step"]
    );
    assert_eq!(
        converted.notes,
        [
            "its developer message became the system message",
            "the space around a message is not sent"
        ]
    );
    assert_eq!(freeze(&converted.text).langfuse_config()["model"], "hosted/m");
}

#[test]
fn what_prompty_would_send_differently_is_noted_or_refused() {
    let import = |body: &str| from_prompty(&format!("---\n---\nsystem:\n{body}"), &models());
    let looped = |content: &str| {
        import(&format!("Hi\n{{% for m in past %}}\n{{{{m.role}}}}:\n{content}\n{{% endfor %}}"))
    };
    assert_says(looped("{{m.content | trim}}").unwrap().text, "=== HISTORY ===\npast");
    assert_eq!(looped("Said {{m.content}}").unwrap_err().line, Some(6));
    assert_says(&import("{% set a = 1 %}A\nuser:\n{{a}}").unwrap().notes[0], "`set`");
    assert_says(&import("![image]({{url}})").unwrap().notes[0], "image");
    assert!(!import("{% if a b %}{% endif %}").unwrap_err().message.contains("role"));
}

#[test]
fn a_dotprompt_keeps_its_settings_and_its_turns() {
    let file = "# Copyright\n\n---\nmodel: big\nconfig: { maxOutputTokens: 9, safety: 1 }\n---\n\
        {{role \"system\"}}{{! why }}\nSort.\n{{role 'user'}}Hi{{role \"model\"}}Yes?\n{{history}}\n\
        {{role \"user\"}}\n{{{ticket}}}{{note}} {{media url=\"a:b\"}}\n";
    let converted = from_text(file, None, &models()).unwrap();
    let request = json!({
        "variables": { "ticket": "t", "note": null },
        "history": [{ "role": "user", "content": "Earlier" }],
    });
    assert_eq!(
        messages(&converted, request),
        [
            "system: Sort.",
            "user: Hi",
            "assistant: Yes?",
            "user: Earlier",
            "user: t {{media url=\"a:b\"}}"
        ]
    );
    let model = json!(freeze(&converted.text).model());
    assert_eq!(
        (&model["model"], &model["parameters"]),
        (&json!("hosted/big"), &json!({ "max_tokens": 9 }))
    );
    assert_eq!(
        converted.notes,
        [
            "the comment above its front matter not carried over: `# Copyright`",
            "config not carried over: `safety`",
            "kept as text, not as code: `{{media url=\"a:b\"}}`",
        ]
    );
}

#[test]
fn null_is_nothing_in_a_prompt_from_langfuse() {
    let converted = langfuse(json!({ "type": "text", "prompt": "Hi {{name}}.{{note}}" })).unwrap();
    let request = json!({ "variables": { "name": 0, "note": null } });
    assert_eq!(messages(&converted, request), ["system: Hi 0."]);
    let lacking = preview(&freeze(&converted.text), json!({ "variables": { "name": "Kim" } }));
    assert_says(lacking.unwrap_err(), "note");
}

#[test]
fn earlier_turns_arrive_in_the_variable_that_the_source_named() {
    let prompty = "# Licence\n---\nmodel: m\n---\nsystem:\nHelp.\n{% for turn in earlier %}\n\
        {{turn.role}}:\n{{turn.content}}\n{% endfor %}\nuser:\nNow?\n";
    let chat = json!([
        { "role": "system", "content": "Help." }, { "type": "placeholder", "name": "earlier" },
        { "role": "user", "content": "Now?" },
    ]);
    let request = json!({ "variables": { "earlier": [{ "role": "user", "content": "Order 7" }] } });
    for converted in
        [from_prompty(prompty, &models()).unwrap(), langfuse(json!({ "prompt": chat })).unwrap()]
    {
        assert_eq!(
            messages(&converted, request.clone()),
            ["system: Help.", "user: Order 7", "user: Now?"]
        );
    }
}

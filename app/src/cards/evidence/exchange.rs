//! The request and the answer of a package: first for reading, and then as they were.

use domain::evidence::{Content, Hashes, Package, Provenance, Retry};
use domain::{Digest, Object};
use engine::prompt::role_of;
use engine::protocol::{Answer, Protocol};
use leptos::prelude::*;
use serde_json::Value;

use crate::components::numbers::size;
use crate::components::{Card, Fact, Hash};
use crate::links::{self, href};

/// A role, and what it said.
type RoleAndText = (String, String);

/// What the stored answer is. Only a whole answer in UTF-8 is kept byte for byte.
#[derive(Clone, Copy)]
pub enum AnswerForm {
    Exact,
    Events,
    Repaired,
    NotKept,
    Reported,
}

impl AnswerForm {
    pub fn of(package: &Package, content: &Content) -> Self {
        let asked: Object = serde_json::from_str(&content.request).unwrap_or_default();
        match package.provenance {
            Provenance::Reported => Self::Reported,
            _ if content.answer.is_empty() => Self::NotKept,
            _ if asked.get("stream") == Some(&true.into()) => Self::Events,
            _ if ["\u{fffd}", "[hidden]"].iter().any(|mark| content.answer.contains(mark)) => {
                Self::Repaired
            }
            Provenance::Observed => Self::Exact,
        }
    }

    fn label(self) -> &'static str {
        match self {
            Self::Exact => t!("exact-bytes"),
            Self::Events => t!("the-streams-events-without-its"),
            Self::Repaired => {
                t!("as-text-with-our-key")
            }
            Self::NotKept => {
                t!("nothing-kept-no-answer-one")
            }
            Self::Reported => t!("as-the-application-reported-it"),
        }
    }

    pub fn file_name(self) -> &'static str {
        match self {
            Self::Exact | Self::Reported => "answer.txt",
            Self::Events => "answer-events.txt",
            Self::Repaired => "answer-as-text.txt",
            Self::NotKept => "answer-not-kept.txt",
        }
    }
}

#[component]
pub fn Exchange(
    id: String,
    content: Content,
    protocol: Option<Protocol>,
    hashes: Option<Hashes>,
    form: AnswerForm,
) -> impl IntoView {
    let (turns, parameters) = read_request(&content.request);
    let answer = read_answer(&content, protocol);
    let silent =
        answer.is_empty().then(|| view! { <p class="muted">{t!("the-answer-has-no-text")}</p> });
    let folded = |title: &'static str, value: Value| {
        view! { <details><summary>{title}</summary><Text text=format!("{value:#}") /></details> }
    };
    let parameters = (!parameters.is_empty()).then(|| folded(t!("parameters"), parameters.into()));
    let input = folded(t!("variables-and-other-input"), content.input);
    let (request_hash, answer_hash) = hashes.map(|of| (of.request, of.answer)).unzip();
    let request_id = id.clone();
    let request_form = if matches!(form, AnswerForm::Reported) { form } else { AnswerForm::Exact };
    let retry = content.retry.map(|Retry { request, answer }| {
        view! {
            <p class="muted">
                {t!("the-models-first-answer-was")}
                {t!("above-is-what-the-application")}
            </p>
            <details><summary>{t!("the-retrys-request")}</summary><Text text=request /></details>
            <details><summary>{t!("the-retrys-answer")}</summary><Text text=answer /></details>
        }
    });
    view! {
        <Card title=t!("prompt-as-sent")>
            <Turns turns />
            {parameters}
            {input}
            <Bytes id=request_id part="request" text=content.request hash=request_hash label=request_form.label() />
        </Card>
        <Card title=t!("answer")>
            <Turns turns=answer />
            {silent}
            {retry}
            <Bytes id part="answer" text=content.answer hash=answer_hash label=form.label() />
        </Card>
    }
}

#[component]
pub fn OnlyHashes(hashes: Hashes) -> impl IntoView {
    view! {
        <Card title=t!("prompt-and-answer")>
            <p class="muted">
                {t!("this-prompt-keeps-no-text")}
            </p>
            <dl class="facts">
                <Fact name=t!("input")><Hash hash=hashes.input copy=true /></Fact>
                <Fact name=t!("request")><Hash hash=hashes.request copy=true /></Fact>
                <Fact name=t!("answer")><Hash hash=hashes.answer copy=true /></Fact>
            </dl>
        </Card>
    }
}

#[component]
fn Turns(turns: Vec<RoleAndText>) -> impl IntoView {
    let turn = |(role, text): RoleAndText| {
        let data_role = role.clone();
        view! { <article class="turn" data-role=data_role><h3>{role}</h3><p>{text}</p></article> }
    };
    turns.into_iter().map(turn).collect_view()
}

#[component]
pub fn Text(text: String) -> impl IntoView {
    view! { <pre class="bytes" tabindex="0"><code>{text}</code></pre> }
}

/// A page cannot show every byte, such as a carriage return, so there is a file too.
#[component]
fn Bytes(
    id: String,
    part: &'static str,
    text: String,
    hash: Option<Digest>,
    label: &'static str,
) -> impl IntoView {
    let (length, file) = (size(text.len() as u64), format!("{}/{part}", links::package(&id)));
    view! {
        <details>
            <summary>{label} " " <small class="muted">{length}</small></summary>
            <Text text />
            <p class="row">
                <a href=href(&file)>{t!("download-the-part", part)}</a>
                {hash.map(|hash| view! {
                    <span class="row muted">"SHA-256" <Hash hash copy=true /></span>
                })}
            </p>
        </details>
    }
}

/// The messages in any protocol, and all other fields. A report may hold anything.
fn read_request(body: &str) -> (Vec<RoleAndText>, Object) {
    let body: Value = serde_json::from_str(body).unwrap_or_default();
    let (system, messages) = Protocol::system_and_turns(&body);
    let system = (!system.is_null()).then(|| ("system".to_owned(), words(system)));
    let is_shown = |name: &str| {
        Protocol::all().any(|it| [it.spec().system_field, it.spec().turns_field].contains(&name))
    };
    let fields = body.as_object().into_iter().flatten().filter(|(name, _)| !is_shown(name));
    let turn = |message: &Value| {
        let rest = message.as_object().into_iter().flatten();
        let rest = rest.filter(|(name, value)| *name != "role" && !value.is_null());
        let lines = rest.map(|(name, value)| match name.as_str() {
            "content" => words(value),
            _ => format!("{name}: {value:#}"),
        });
        let role = Some(role_of(message.get("role"), message.get("type")));
        let role = role.filter(|role| !role.is_empty()).unwrap_or(t!("no-role"));
        (role.to_owned(), lines.collect::<Vec<_>>().join("\n"))
    };
    let turns = system.into_iter().chain(messages.iter().map(turn));
    (turns.collect(), fields.map(|(name, value)| (name.clone(), value.clone())).collect())
}

/// Text as it is, and any other part as JSON, so that nothing that the model saw is left out.
fn words(content: &Value) -> String {
    match content {
        Value::String(text) => text.clone(),
        Value::Array(parts) => parts.iter().map(words).collect::<Vec<_>>().join("\n"),
        part => match part["text"]
            .as_str()
            .filter(|_| part["type"].as_str().is_some_and(|it| it.ends_with("text")))
        {
            Some(text) => text.to_owned(),
            None => format!("{part:#}"),
        },
    }
}

fn read_answer(content: &Content, protocol: Option<Protocol>) -> Vec<RoleAndText> {
    // A stream or an error does not read as a whole answer, and then its text is all there is.
    let whole = protocol.and_then(|protocol| Answer::read(protocol, &content.answer).ok());
    let reasoning = whole.map(|answer| answer.reasoning).unwrap_or_default();
    [("reasoning", reasoning), ("assistant", content.answer_text.clone())]
        .into_iter()
        .filter(|(_, text)| !text.is_empty())
        .map(|(role, text)| (role.to_owned(), text))
        .collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::read_request;

    #[test]
    fn every_part_of_a_request_is_shown_somewhere() {
        let parts = json!([{ "type": "text", "text": "Hi" }, { "type": "image" }]);
        let body = json!({
            "model": "m",
            "system": [{ "type": "text", "text": "Sort." }],
            "messages": [
                { "role": "user", "content": parts },
                { "role": "tool", "tool_call_id": "c1", "content": "42" },
                {},
            ],
        });
        let (turns, rest) = read_request(&body.to_string());
        let expected = [
            ("system", "Sort."),
            ("user", "Hi\n{\n  \"type\": \"image\"\n}"),
            ("tool", "tool_call_id: \"c1\"\n42"),
            ("no role", ""),
        ];
        assert_eq!(turns, expected.map(|(role, text)| (role.to_owned(), text.to_owned())));
        assert_eq!(json!(rest), json!({ "model": "m" }));
    }
}

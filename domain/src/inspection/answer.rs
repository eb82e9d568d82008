//! OUTPUT_CONTRACT and REASON_MATCH: what the model said, against the bundle and the prompt.

use engine::input::from_embedded_json;
use engine::prompt::{Facts, ReasonCodes};
use engine::protocol::Completion;
use engine::text::json_field;
use serde_json::Value;

use super::parse::ParsedPrompt;
use super::result::Findings;
use super::{Check, MASKED, SealedParts};

const NO_ANSWER: &str = "the call ended without a whole answer";

pub(super) enum ParsedAnswer {
    /// The call failed or broke off.
    Unfinished,
    Masked,
    /// A turn in which the model calls tools, with or without some words, is not yet its answer.
    ToolCalls,
    NotJson,
    Json(Value),
}

fn answer<'s>(sealed: &'s SealedParts<'_>) -> &'s ParsedAnswer {
    sealed.answer.get_or_init(|| {
        if sealed.package.outcome.error.is_some() {
            return ParsedAnswer::Unfinished;
        }
        if sealed.package.masked.as_ref().is_some_and(|it| it.answer_text.is_some()) {
            return ParsedAnswer::Masked;
        }
        let (words, calls) = Completion::split(&sealed.content.answer_text);
        match from_embedded_json(words) {
            Ok(answer) => ParsedAnswer::Json(answer),
            Err(_) if calls.is_empty() => ParsedAnswer::NotJson,
            Err(_) => ParsedAnswer::ToolCalls,
        }
    })
}

pub(super) fn check_contract(sealed: &SealedParts<'_>, report: &mut Findings) {
    let (check, Some(schema)) = (Check::OutputContract, sealed.bundle.schema()) else { return };
    match answer(sealed) {
        ParsedAnswer::Unfinished => report.unverifiable(check, NO_ANSWER),
        ParsedAnswer::Masked => report.unverifiable(check, MASKED),
        ParsedAnswer::ToolCalls => return,
        ParsedAnswer::Json(answer) => {
            let violation = schema.violation(answer);
            let why = "the answer breaks the output schema";
            report.require(check, violation.is_none(), why).actual(violation.as_deref())
        }
        ParsedAnswer::NotJson => {
            report.mismatch(check, "the answer is not JSON").actual(&*sealed.content.answer_text)
        }
    };
}

pub(super) fn check_reasons(
    prompt: &ParsedPrompt<'_>,
    sealed: &SealedParts<'_>,
    facts: &Facts,
    report: &mut Findings,
) {
    let (check, Some(known)) = (Check::ReasonMatch, sealed.bundle.reason_codes()) else { return };
    let answer = match answer(sealed) {
        ParsedAnswer::Unfinished => {
            report.unverifiable(check, NO_ANSWER);
            return;
        }
        ParsedAnswer::Masked => {
            report.unverifiable(check, MASKED);
            return;
        }
        ParsedAnswer::ToolCalls => return,
        ParsedAnswer::NotJson => {
            report.unverifiable(check, "the answer is not JSON");
            return;
        }
        ParsedAnswer::Json(answer) => answer,
    };
    match json_field(answer, &known.field).unwrap_or(&Value::Null) {
        Value::Null => {}
        Value::Array(given) => {
            given.iter().for_each(|reason| check_reason(prompt, known, reason, facts, report));
        }
        _ => _ = report.unverifiable(check, "the answer's reasons are not a list"),
    }
}

fn check_reason(
    prompt: &ParsedPrompt<'_>,
    known: &ReasonCodes,
    given: &Value,
    facts: &Facts,
    report: &mut Findings,
) {
    let check = Check::ReasonMatch;
    let id =
        given["fact"].as_str().map(|id| id.trim_matches(['[', ']'])).filter(|id| !id.is_empty());
    let is_unknown = prompt.unknowns.iter().any(|unknown| Some(unknown.id) == id);
    let cited = prompt.slots.iter().find_map(|slot| {
        let mut lines = slot.lines.iter();
        let line = lines.find(|line| (is_unknown && slot.entry.unknowns) || line.id == id);
        Some((slot, line.filter(|_| id.is_some())?))
    });

    let code = given["code"].as_str().and_then(|code| known.codes.get(code));
    let finding = match (code, cited) {
        (None, _) => report.mismatch(check, "the bundle has no such reason code"),
        (Some(code), None) if id.is_some() || !code.cites.is_empty() => {
            report.mismatch(check, "the reason cites no fact id of this prompt")
        }
        (Some(code), Some((slot, _))) if !code.cites.contains(&slot.entry.name) => {
            let allowed = code.cites.join(", ");
            report.mismatch(check, "this reason code may not cite this line").expected(&*allowed)
        }
        (Some(code), _) => match code.when.as_ref().map_or(Ok(true), |when| when.holds(facts)) {
            Ok(holds) => report.require(check, holds, "the reason is not true of this request"),
            Err(_) => report.unverifiable(check, "the reason rests on facts that are not known"),
        },
    };
    let finding = cited.into_iter().fold(finding, |it, (slot, line)| slot.place(it, Some(line)));
    finding.fact(id).actual(given["code"].as_str());
}

//! Holds each entry's lines against the sealed variables: FACT_ACCURACY for copied values,
//! DECISION_FACT_MATCH for derived ones, PAST_RECORD_NOTATION for records, and UNKNOWN_DECLARED
//! for whatever has no value.

use engine::prompt::{Compaction, Facts, Pass, Priority, UnknownKind};

use super::expected::{Expected, expect, spell};
use super::parse::{ParsedPrompt, Slot, unescape};
use super::result::Findings;
use super::{Check, SealedParts};

pub(super) fn check(
    prompt: &ParsedPrompt<'_>,
    sealed: &SealedParts<'_>,
    facts: &Facts,
    report: &mut Findings,
) {
    let input = &sealed.input;
    let of = |slot: &Slot<'_>| match (slot.block.pass, input.pass) {
        (Pass::Second, Pass::First) => Expected::NoBlock,
        _ => expect(prompt.dictionary, slot.entry, &input.variables, facts),
    };
    let all: Vec<Expected> = prompt.slots.iter().map(of).collect();
    let mut vanished = vec![false; prompt.headers.len()];
    for (slot, expected) in prompt.slots.iter().zip(&all) {
        vanished[slot.block_index] |= *expected == Expected::NoBlock;
    }
    let trims = sealed.bundle.model().budget.and_then(|b| b.compaction) == Some(Compaction::Trim);

    for (index, (slot, expected)) in prompt.slots.iter().zip(all).enumerate() {
        let says_trimmed = (prompt.unknown(&slot.entry.name))
            .is_some_and(|unknown| unknown.kind == UnknownKind::BudgetTrimmed);
        let was_trimmed = says_trimmed && trims && slot.entry.priority != Priority::Required;
        let expected = match expected {
            _ if slot.entry.unknowns => continue,
            _ if vanished[slot.block_index] => Expected::NoLine,
            Expected::Values(_) | Expected::MissingText(_) if was_trimmed => {
                Expected::Unknown(UnknownKind::BudgetTrimmed, None)
            }
            other => other,
        };
        check_declaration(prompt, slot, &expected, report);
        let (check, values) = match expected {
            Expected::Values(values) if !slot.entry.fields().is_empty() => {
                (Check::PastRecordNotation, values)
            }
            Expected::Values(values) if slot.entry.source.is_some() => {
                (Check::FactAccuracy, values)
            }
            Expected::Values(values) => (Check::DecisionFactMatch, values),
            Expected::MissingText(text) => (Check::UnknownDeclared, vec![text]),
            _ => (Check::UnknownDeclared, Vec::new()),
        };
        check_values(prompt, index, check, &values, report);
        check_records(prompt, slot, report);
    }
    check_headers(prompt, facts, report);
}

fn check_values(
    prompt: &ParsedPrompt<'_>,
    index: usize,
    check: Check,
    values: &[String],
    report: &mut Findings,
) {
    let slot = &prompt.slots[index];
    for nth in 0..values.len().max(slot.lines.len()) {
        let (value, line) = (values.get(nth).map(String::as_str), slot.lines.get(nth));
        let said = line.map(|line| line.value.as_ref());
        let why = match (value, said) {
            _ if value == said => {
                report.matched(check);
                continue;
            }
            (_, None) => "the entry's line is missing",
            _ if check == Check::UnknownDeclared => "it states a value where none was given",
            (None, _) => "the list has no such item",
            _ if check == Check::DecisionFactMatch => "it does not follow from the variables",
            _ => "it differs from the variables",
        };
        let finding = slot.place(report.mismatch(check, why), line);
        finding.on_line(prompt.line_of(index, nth)).expected(value).actual(said);
    }
}

fn check_declaration(
    prompt: &ParsedPrompt<'_>,
    slot: &Slot<'_>,
    due: &Expected,
    report: &mut Findings,
) {
    let declared = prompt.unknown(&slot.entry.name);
    let said = declared.map(|unknown| (unknown.kind, unknown.reason.as_deref()));
    let due = match due {
        Expected::Unknown(kind, reason) => Some((*kind, reason.as_deref())),
        _ => None,
    };
    let why = match (due, said) {
        (None, None) => return,
        _ if due == said => return report.matched(Check::UnknownDeclared),
        (Some(_), None) => "it is not known, and the prompt does not say so",
        (None, Some(_)) => "it is named as unknown, which the variables do not bear out",
        (Some(_), Some(_)) => "it is named as unknown of the wrong kind, or for the wrong reason",
    };
    let [due, said] = [due, said].map(|side| {
        side.map(|(kind, reason)| reason.map_or(kind.to_string(), |why| format!("{kind} ({why})")))
    });
    slot.place(report.mismatch(Check::UnknownDeclared, why), None)
        .on_line(prompt.unknowns_line())
        .fact(declared.map(|unknown| unknown.id))
        .expected(due.as_deref())
        .actual(said.as_deref());
}

/// What must hold of a list's lines, whatever the variables say.
fn check_records(prompt: &ParsedPrompt<'_>, slot: &Slot<'_>, report: &mut Findings) {
    let (check, Some(list)) = (Check::PastRecordNotation, &slot.entry.list) else { return };
    let drawn = &slot.lines[..slot.lines.len().min(list.cap.get())];
    for line in drawn.iter().filter(|_| !list.fields.is_empty()) {
        let names = line.written.split("; ").map(|field| field.split(' ').next().unwrap_or(field));
        if !names.eq(&list.fields) {
            slot.place(
                report.mismatch(check, "the record's fields are not the list's"),
                Some(line),
            );
        }
    }

    let counter = list.counted_by.as_deref().and_then(|name| prompt.slot(name));
    let Some((counter, text)) = counter.and_then(|it| Some((it, it.stated()?))) else { return };
    let count = text.split(|c: char| !c.is_ascii_digit()).find(|digits| !digits.is_empty());
    // A list that was trimmed or unreadable is declared so, and its count still stands.
    if let Some(count) = count.filter(|_| prompt.unknown(&slot.entry.name).is_none()) {
        let drawn = drawn.len().to_string();
        let finding = report.require(check, count == drawn, "it miscounts the lines of its list");
        counter.place(finding, counter.lines.first()).expected(drawn.as_str()).actual(count);
    }
}

fn check_headers(prompt: &ParsedPrompt<'_>, facts: &Facts, report: &mut Findings) {
    for (block, header) in prompt.dictionary.blocks.iter().zip(&prompt.headers) {
        let Some((number, written)) = *header else { continue };
        let note = block.note.as_ref().and_then(|note| spell(&note.value(facts).ok()?));
        let grade = block.shared_grade().map(|grade| format!("source {grade}"));
        let due = grade.into_iter().chain(note.filter(|note| !note.is_empty()));
        let due = due.collect::<Vec<_>>().join(", ");
        if !due.is_empty() || !written.is_empty() {
            let sound = unescape(written).is_some_and(|said| said == due);
            let finding = report.require(Check::FactAccuracy, sound, "the header's note is wrong");
            finding.in_block(block).on_line(number).expected(due.as_str()).actual(written);
        }
    }
}

//! SOURCE_TRUTH: the prompt against the application's own records, as its verifier reads them.

use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use super::Check;
use super::expected::spell;
use super::parse::ParsedPrompt;
use super::result::Findings;

/// A verifier's answer. No facts means that the records are gone.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct SourceRecords {
    pub facts: Vec<SourceFact>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SourceFact {
    pub entry: String,
    /// Text that one of the entry's lines must contain, and not as part of a word or number.
    #[serde(default, deserialize_with = "as_text")]
    pub expected: Option<String>,
    /// Text that none of them may contain.
    #[serde(default, deserialize_with = "as_text")]
    pub excluded: Option<String>,
    /// Where the application keeps the fact.
    pub source_ref: Option<String>,
}

/// A number or a flag is spelt as a prompt would spell it.
fn as_text<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
    Ok(spell(&Value::deserialize(deserializer)?))
}

/// `79.5` is not in `179.5`, `79.55` or `-79.5`.
fn has_whole(line: &str, text: &str) -> bool {
    let joins = |side: &mut dyn Iterator<Item = char>, edge: Option<char>, signs: &str| {
        let (next, beyond) = (side.next(), side.next());
        let is_number = edge.is_some_and(|c| c.is_ascii_digit());
        let continues =
            next.is_some_and(|c| ".,".contains(c)) && beyond.is_some_and(|c| c.is_ascii_digit());
        let is_word = [edge, next].iter().all(|c| c.is_some_and(|c| c.is_ascii_alphanumeric()));
        is_word || (is_number && (continues || next.is_some_and(|c| signs.contains(c))))
    };
    line.match_indices(text).any(|(at, _)| {
        !joins(&mut line[..at].chars().rev(), text.chars().next(), "-")
            && !joins(&mut line[at + text.len()..].chars(), text.chars().last(), "")
    })
}

pub(super) fn check(
    prompt: &ParsedPrompt<'_>,
    records: Option<&SourceRecords>,
    report: &mut Findings,
) {
    let check = Check::SourceTruth;
    let facts = match records.map(|records| records.facts.as_slice()) {
        None => {
            report
                .unverifiable(check, "the bundle's verifier is not configured, or did not answer");
            return;
        }
        Some([]) => {
            report.unverifiable(check, "the application has no such records");
            return;
        }
        Some(facts) => facts,
    };
    for fact in facts {
        let [expected, excluded] = [&fact.expected, &fact.excluded]
            .map(|fragment| fragment.as_deref().filter(|fragment| !fragment.is_empty()));
        let index = prompt.slots.iter().position(|slot| slot.entry.name == fact.entry);
        let Some(index) = index.filter(|_| expected.or(excluded).is_some()) else {
            let why = "the verifier's fact names no entry of this dictionary, or no text";
            report.unverifiable(check, why).actual(fact.entry.as_str());
            continue;
        };
        let slot = &prompt.slots[index];
        let holding = |text: &str| slot.lines.iter().position(|line| has_whole(&line.value, text));
        let (nth, due) = match (expected, excluded.and_then(|text| Some((holding(text)?, text)))) {
            (_, Some((nth, text))) => (nth, format!("nothing with: {text}")),
            (Some(_), _) if prompt.unknown(&fact.entry).is_some() => {
                let why = "the application knows what the prompt declares unknown";
                slot.place(report.unverifiable(check, why), None).on_line(prompt.unknowns_line());
                continue;
            }
            (Some(text), _) if holding(text).is_none() => (0, text.to_owned()),
            _ => {
                report.matched(check);
                continue;
            }
        };
        let line = slot.lines.get(nth);
        slot.place(report.mismatch(check, "it differs from the application's records"), line)
            .on_line(prompt.line_of(index, nth))
            .source(fact.source_ref.as_deref())
            .expected(due.as_str())
            .actual(line.map(|line| line.value.as_ref()));
    }
}

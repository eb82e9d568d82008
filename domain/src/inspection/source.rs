//! SOURCE_TRUTH: the prompt against the application's own records, as its verifier reads them.

use serde::{Deserialize, Serialize};

use super::Check;
use super::parse::Prompt;
use super::result::Report;

/// A verifier's answer. No facts means that the records are gone.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct SourceRecords {
    pub facts: Vec<SourceFact>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SourceFact {
    pub entry: String,
    /// Text that one of the entry's lines must contain.
    pub expected: Option<String>,
    /// Text that none of them may contain.
    pub excluded: Option<String>,
    /// Where the application keeps the fact.
    pub source_ref: Option<String>,
}

pub(super) fn check(prompt: &Prompt<'_>, records: Option<&SourceRecords>, report: &mut Report) {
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
        let holding = |text: &str| slot.lines.iter().position(|line| line.value.contains(text));
        let (nth, due) = match (expected, excluded.and_then(|text| Some((holding(text)?, text)))) {
            (_, Some((nth, text))) => (nth, format!("nothing with: {text}")),
            (Some(text), _) if holding(text).is_none() && prompt.unknown(&fact.entry).is_none() => {
                (0, text.to_owned())
            }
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

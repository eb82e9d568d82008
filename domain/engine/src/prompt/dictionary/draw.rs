//! The user message that a dictionary makes of one request.

use strum::VariantArray as _;

use super::escape::escape;
use super::resolve::{EntryText, Resolver, words};
use crate::Object;
use crate::prompt::{Block, Dictionary, DictionaryEntry, Facts, Pass, Priority, UnknownKind};

/// Every entry's value, ready to be drawn or trimmed.
pub struct FilledDictionary<'d> {
    blocks: Vec<FilledBlock<'d>>,
    pub facts: Facts,
}

struct FilledBlock<'d> {
    block: &'d Block,
    note: Option<String>,
    entries: Vec<(&'d DictionaryEntry, EntryText)>,
}

impl Dictionary {
    pub fn fill(&self, variables: &Object, facts: Facts, pass: Pass) -> FilledDictionary<'_> {
        let resolver = Resolver::new(self, variables, facts);
        let blocks = self.blocks_of(pass).filter_map(|block| {
            let entries: Vec<_> = block.entries.iter().map(|e| (e, resolver.resolve(e))).collect();
            let note = block.note.as_ref().and_then(|note| note.value(&resolver.facts).ok());
            let note = note.as_ref().and_then(words).filter(|note| !note.is_empty());
            let note = note.map(|note| escape(&note, "()"));
            let stays = entries.iter().all(|(_, said)| *said != EntryText::NoBlock);
            stays.then_some(FilledBlock { block, note, entries })
        });
        FilledDictionary { blocks: blocks.collect(), facts: resolver.facts }
    }
}

impl FilledDictionary<'_> {
    pub fn text(&self) -> String {
        let mut text = String::new();
        for filled in &self.blocks {
            let lines = self.lines(filled);
            if !lines.is_empty() {
                let gap = if text.is_empty() { "" } else { "\n" };
                text.extend([gap, &filled.header(), "\n", &lines]);
            }
        }
        text
    }

    /// Drops supporting and then high-value entries, last first, until the text fits.
    /// Returns their names.
    pub fn trim(&mut self, fits: impl Fn(&str) -> bool) -> Vec<String> {
        let mut dropped = Vec::new();
        for priority in [Priority::Supporting, Priority::HighValue] {
            while !fits(&self.text()) {
                let all = self.blocks.iter_mut().flat_map(|filled| &mut filled.entries);
                let mut drawn = all.filter(|(_, said)| matches!(said, EntryText::Lines(..)));
                let Some((entry, said)) = drawn.rfind(|(e, _)| e.priority == priority) else {
                    break;
                };
                *said = EntryText::Unknown(UnknownKind::BudgetTrimmed, None);
                dropped.push(entry.name.clone());
            }
        }
        dropped
    }

    fn lines(&self, filled: &FilledBlock<'_>) -> String {
        let mut numbers = 1_usize..;
        let mut next_id = || match (&filled.block.id_prefix, numbers.next()) {
            (Some(prefix), Some(number)) => ["[", prefix, &number.to_string(), "] "].concat(),
            _ => String::new(),
        };
        let in_header = filled.block.shared_grade().is_some();
        let mut text = String::new();
        for (entry, said) in &filled.entries {
            let name = &entry.name;
            if entry.unknowns {
                text.extend(self.unknowns(&mut next_id).map(|list| format!("{name}: {list}\n")));
            }
            let EntryText::Lines(values, more) = said else { continue };
            let grade = entry.grade.filter(|_| !in_header);
            let (source, grade) = grade.map_or(("", ""), |grade| ("; source ", grade.into()));
            for (count, value) in (1_usize..).zip(values) {
                if entry.priority == Priority::Required {
                    text += &next_id();
                }
                let count = entry.list.as_ref().map(|_| count.to_string()).unwrap_or_default();
                text.extend([name, &count, ": ", value, source, grade, "\n"]);
            }
            if *more > 0 {
                text += &format!("{name}{}: +{more} more\n", values.len() + 1);
            }
        }
        text
    }

    fn unknowns(&self, next_id: &mut impl FnMut() -> String) -> Option<String> {
        let mut groups = Vec::new();
        for wanted in UnknownKind::VARIANTS {
            let all = self.blocks.iter().flat_map(|filled| &filled.entries);
            let names = all.filter_map(|(entry, said)| match said {
                EntryText::Unknown(kind, reason) if kind == wanted => {
                    let reason = reason.as_ref().map(|reason| format!(" ({reason})"));
                    Some([next_id(), entry.name.clone(), reason.unwrap_or_default()].concat())
                }
                _ => None,
            });
            let names: Vec<String> = names.collect();
            if !names.is_empty() {
                groups.push(format!("{wanted}: {}", names.join(", ")));
            }
        }
        (!groups.is_empty()).then(|| groups.join("; "))
    }
}

impl FilledBlock<'_> {
    fn header(&self) -> String {
        let grade = self.block.shared_grade().map(|grade| format!("source {grade}"));
        let qualifiers: Vec<String> = grade.into_iter().chain(self.note.clone()).collect();
        match qualifiers.as_slice() {
            [] => format!("=== {} ===", self.block.name),
            _ => format!("=== {} ({}) ===", self.block.name, qualifiers.join(", ")),
        }
    }
}

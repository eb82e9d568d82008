//! Reads a sent prompt back into its entries. Where it cannot, that is DICTIONARY_CONTRACT.

use std::borrow::Cow;
use std::collections::HashMap;

use engine::prompt::{Block, Dictionary, DictionaryEntry, Priority, UnknownKind};

use super::Check;
use super::result::{Findings, LastFinding};

const CHECK: Check = Check::DictionaryContract;

pub(super) struct ParsedPrompt<'a> {
    pub dictionary: &'a Dictionary,
    /// One for each entry, in the dictionary's order.
    pub slots: Vec<Slot<'a>>,
    /// For each block: its header's line, and what stands in brackets there.
    pub headers: Vec<Option<(usize, &'a str)>>,
    pub unknowns: Vec<UnknownFact<'a>>,
    by_name: HashMap<&'a str, usize>,
}

pub(super) struct Slot<'a> {
    pub block_index: usize,
    pub block: &'a Block,
    pub entry: &'a DictionaryEntry,
    pub lines: Vec<ParsedLine<'a>>,
}

pub(super) struct ParsedLine<'a> {
    pub number: usize,
    pub id: Option<&'a str>,
    /// Without its grade, and still escaped.
    pub written: &'a str,
    pub value: Cow<'a, str>,
}

pub(super) struct UnknownFact<'a> {
    pub id: &'a str,
    pub kind: UnknownKind,
    pub name: &'a str,
    pub reason: Option<Cow<'a, str>>,
}

impl<'a> ParsedPrompt<'a> {
    pub fn slot(&self, name: &str) -> Option<&Slot<'a>> {
        self.by_name.get(name).map(|&index| &self.slots[index])
    }

    pub fn unknown(&self, name: &str) -> Option<&UnknownFact<'a>> {
        self.unknowns.iter().find(|unknown| unknown.name == name)
    }

    /// Where the unknowns are listed, or would be.
    pub fn unknowns_line(&self) -> usize {
        let index = self.slots.iter().position(|slot| slot.entry.unknowns).unwrap_or_default();
        self.line_of(index, 0)
    }

    /// The line of an entry's nth value or, if that is missing, where it would be.
    pub fn line_of(&self, index: usize, nth: usize) -> usize {
        let slot = &self.slots[index];
        slot.lines.get(nth).map(|line| line.number).unwrap_or_else(|| {
            let above = self.slots[..=index].iter().flat_map(|slot| &slot.lines).map(|l| l.number);
            let header = self.headers[slot.block_index].map(|(number, _)| number);
            above.chain(header).max().unwrap_or_default() + 1
        })
    }
}

impl Slot<'_> {
    /// Its first line's value, unless that only says that there is none.
    pub fn stated(&self) -> Option<&str> {
        let line = self.lines.first()?;
        (Some(line.written) != self.entry.missing_text.as_deref()).then_some(&line.value)
    }

    pub fn place<'r>(
        &self,
        finding: LastFinding<'r>,
        line: Option<&ParsedLine<'_>>,
    ) -> LastFinding<'r> {
        let finding = finding.about(self.block, self.entry);
        line.into_iter().fold(finding, |finding, line| finding.on_line(line.number).fact(line.id))
    }
}

struct Parser<'a> {
    prompt: ParsedPrompt<'a>,
    block: Option<usize>,
    last_slot: Option<usize>,
    last_id: usize,
}

type ParseFault = &'static str;

pub(super) fn parse<'a>(
    dictionary: &'a Dictionary,
    text: &'a str,
    report: &mut Findings,
) -> ParsedPrompt<'a> {
    let blocks = dictionary.blocks.iter().enumerate();
    let slots = blocks.flat_map(|(block_index, block)| {
        block.entries.iter().map(move |entry| Slot { block_index, block, entry, lines: Vec::new() })
    });
    let slots: Vec<Slot<'_>> = slots.collect();
    let prompt = ParsedPrompt {
        dictionary,
        // With both lengths known, the map is sized once.
        by_name: slots.iter().map(|slot| slot.entry.name.as_str()).zip(0..slots.len()).collect(),
        slots,
        headers: vec![None; dictionary.blocks.len()],
        unknowns: Vec::new(),
    };
    let mut parser = Parser { prompt, block: None, last_slot: None, last_id: 0 };

    let (mut lines, mut above) = ((1..).zip(text.split_inclusive('\n')).peekable(), None);
    while let Some((number, whole)) = lines.next() {
        let line = whole.trim_end_matches(['\r', '\n']);
        let below = lines.peek().map(|(_, line)| line.trim_end());
        let (mut slot, is_header) = (None, line.starts_with("==="));
        let read = if line.is_empty() {
            let divides = above.is_some_and(|above: &str| !above.is_empty()) && below.is_some();
            ensure(divides, "an empty line only stands between two blocks")
        } else if is_header {
            let filled = below.is_some_and(|below| !below.is_empty());
            (parser.header(number, line))
                .and(ensure(above.is_none_or(str::is_empty), "an empty line must precede a header"))
                .and(ensure(filled, "the block has no lines"))
        } else {
            let under = ensure(above.is_some_and(|a| !a.is_empty()), "a header is missing here");
            under.and(parser.entry(number, line, &mut slot))
        };
        let read = read.and(ensure(&whole[line.len()..] == "\n", "a line must end in LF alone"));
        let finding = report.require(CHECK, read.is_ok(), read.err().unwrap_or_default());
        let finding = finding.on_line(number).actual(line);
        match (slot.map(|index| &parser.prompt.slots[index]), parser.block) {
            (Some(Slot { block, entry, .. }), _) => {
                finding.about(block, entry).expected(entry.pattern.as_ref().map(|p| &*p.source))
            }
            (None, Some(block)) => finding.in_block(&dictionary.blocks[block]),
            (None, None) => finding,
        };
        above = Some(line);
    }
    parser.prompt
}

fn ensure(sound: bool, fault: ParseFault) -> Result<(), ParseFault> {
    sound.then_some(()).ok_or(fault)
}

impl<'a> Parser<'a> {
    fn header(&mut self, number: usize, line: &'a str) -> Result<(), ParseFault> {
        let inner = line.strip_prefix("=== ").and_then(|rest| rest.strip_suffix(" ==="));
        let inner = inner.ok_or("the header is malformed")?;
        let qualified = inner.strip_suffix(')').and_then(|inner| inner.split_once(" ("));
        let (name, qualifiers) = qualified.unwrap_or((inner, ""));
        let index = self.prompt.dictionary.blocks.iter().position(|block| block.name == name);
        let index = index.ok_or("the dictionary has no such block")?;
        let before = self.block.replace(index);
        ensure(self.prompt.headers[index].is_none(), "the header is repeated")?;
        self.prompt.headers[index] = Some((number, qualifiers));
        self.last_id = 0;
        ensure(before < Some(index), "the block is out of order")
    }

    /// Keeps whatever it can read of a faulty line, so that one fault is reported once.
    fn entry(
        &mut self,
        number: usize,
        line: &'a str,
        at: &mut Option<usize>,
    ) -> Result<(), ParseFault> {
        let (id, rest) = split_id(line);
        let (label, written) = rest.split_once(": ").ok_or("the line is not `Name: value`")?;
        let (index, count) = self.find(label).ok_or("the dictionary has no such entry")?;
        *at = Some(index);
        let Slot { block_index, block, entry, ref lines } = self.prompt.slots[index];
        let (seen, cap) = (lines.len(), entry.list.as_ref().map(|list| list.cap.get()));
        ensure(cap.is_some() || seen == 0, "the entry is repeated")?;
        ensure(count.is_none_or(|count| count > seen), "the list's line is repeated or misplaced")?;

        let is_overflow = cap.is_some() && count > cap;
        let grade = entry.grade.filter(|_| !is_overflow && block.shared_grade().is_none());
        let bare = grade.map_or(Some(written), |grade| {
            written.strip_suffix(<&str>::from(grade))?.strip_suffix("; source ")
        });
        let written = bare.unwrap_or(written);
        let is_notation = is_overflow || entry.missing_text.as_deref() == Some(written);
        let value = match entry.is_untrusted() && !is_notation {
            true => serde_json::from_str::<String>(written).ok().map(Cow::Owned),
            false => unescape(written),
        };

        let placed = ensure(self.block == Some(block_index), "the entry belongs to another block")
            .and(ensure(self.last_slot.replace(index) <= Some(index), "the entry is out of order"))
            .and(ensure(count.is_none_or(|count| count == seen + 1), "the list skips a number"));
        let wants_id = entry.priority == Priority::Required && !is_overflow && !entry.unknowns;
        let numbered = self.number(id, block.id_prefix.as_deref().filter(|_| wants_id));
        let fitting = match &value {
            None => Err("the value is not quoted or escaped as it must be"),
            Some(_) if entry.unknowns => self.unknowns(written, block),
            Some(value) if is_overflow => {
                let more = value.strip_prefix('+').and_then(|rest| rest.strip_suffix(" more"));
                let is_last = count == cap.map(|cap| cap + 1);
                ensure(is_last && more.and_then(ordinal).is_some(), "the list is over its cap")
            }
            Some(value) => {
                let was_cut = entry.max_chars.is_some_and(|max| value.chars().count() > max.get());
                let fits = is_notation || was_cut || entry.accepts(value);
                ensure(fits, "the value does not fit the entry's pattern")
            }
        };
        let value = value.unwrap_or(written.into());
        self.prompt.slots[index].lines.push(ParsedLine { number, id, written, value });
        placed.and(numbered).and(ensure(bare.is_some(), "its source grade is wrong")).and(fitting)
    }

    /// An entry by its label and, for a list, the line's number in it.
    fn find(&self, label: &str) -> Option<(usize, Option<usize>)> {
        let is_list = |index: usize| self.prompt.slots[index].entry.list.is_some();
        if let Some(&index) = self.prompt.by_name.get(label) {
            return (!is_list(index)).then_some((index, None));
        }
        let stem = label.trim_end_matches(|c: char| c.is_ascii_digit());
        let index = *self.prompt.by_name.get(stem).filter(|&&index| is_list(index))?;
        Some((index, Some(ordinal(&label[stem.len()..])?)))
    }

    fn number(&mut self, id: Option<&str>, prefix: Option<&str>) -> Result<(), ParseFault> {
        let Some(prefix) = prefix else { return ensure(id.is_none(), "this line takes no id") };
        let due = self.last_id + 1;
        let given = id.and_then(|id| ordinal(id.strip_prefix(prefix)?));
        self.last_id = given.unwrap_or(due);
        ensure(given == Some(due), "the fact id is missing, or is not the next of its block")
    }

    fn unknowns(&mut self, written: &'a str, block: &Block) -> Result<(), ParseFault> {
        const MALFORMED: ParseFault = "the list of unknowns is malformed";
        let mut numbered = Ok(());
        for group in written.split("; ") {
            let (kind, names) = group.split_once(": [").ok_or(MALFORMED)?;
            let kind = kind.parse().or(Err(MALFORMED))?;
            for item in names.split(", [") {
                let (id, rest) = item.split_once("] ").ok_or(MALFORMED)?;
                let explained = rest.strip_suffix(')').and_then(|rest| rest.split_once(" ("));
                let name = explained.map_or(rest, |(name, _)| name);
                let reason = explained.and_then(|(_, reason)| unescape(reason));
                let is_entry = self.prompt.slot(name).is_some_and(|slot| !slot.entry.unknowns);
                ensure(is_entry, "an unknown is no entry of the dictionary")?;
                ensure(self.prompt.unknown(name).is_none(), "an unknown is named twice")?;
                numbered = numbered.and(self.number(Some(id), block.id_prefix.as_deref()));
                self.prompt.unknowns.push(UnknownFact { id, kind, name, reason });
            }
        }
        numbered
    }
}

fn split_id(line: &str) -> (Option<&str>, &str) {
    let split = line.strip_prefix('[').and_then(|rest| rest.split_once("] "));
    split.map_or((None, line), |(id, rest)| (Some(id), rest))
}

/// A number from 1, written in the one usual way.
fn ordinal(digits: &str) -> Option<usize> {
    digits.parse::<u32>().ok().filter(|_| !digits.starts_with(['0', '+'])).map(|n| n as usize)
}

/// Values are escaped as in JSON, except for their quotation marks.
pub(super) fn unescape(written: &str) -> Option<Cow<'_, str>> {
    if !written.contains(|c: char| c == '\\' || c.is_control()) {
        return Some(written.into());
    }
    serde_json::from_str(&format!("\"{}\"", written.replace('"', "\\\""))).ok().map(Cow::Owned)
}

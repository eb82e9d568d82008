//! A dictionary: the closed list of the lines that a user message may hold, as data.

mod draw;
mod entry;
mod escape;
mod resolve;

use std::collections::{BTreeSet, HashSet};

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::expression::filled;
use super::{Expression, Facts, Pass, Schema, Use};
use crate::{InputError, Object};

pub use draw::FilledDictionary;
pub use entry::{DictionaryEntry, FactGrade, List, Missing, Order, Pattern, Priority, UnknownKind};

/// What a field of a record reads when the record lacks it.
pub const UNKNOWN_FIELD: &str = "unknown";
/// How much is drawn of the reason why a source is unavailable.
pub const REASON_CHARS: usize = 80;

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Dictionary {
    #[serde(default)]
    pub layout: Layout,
    /// Variables that break it are refused.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub context_schema: Option<Schema>,
    /// The variable in which a request says, by entry, why a source could not be read.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unavailable: Option<String>,
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub facts: IndexMap<String, Expression>,
    pub blocks: Vec<Block>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub same_facts: Vec<SameFact>,
}

#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub enum Layout {
    #[default]
    #[serde(rename = "v20-dictionary-blocks")]
    Blocks,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Block {
    pub name: String,
    /// Its required lines are numbered with this, so that an answer can cite them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub id_prefix: Option<String>,
    /// Drawn in the header.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub note: Option<Expression>,
    /// A block of the first pass is drawn in the second too.
    #[serde(default)]
    pub pass: Pass,
    pub entries: Vec<DictionaryEntry>,
}

/// Something that two or more lines both state.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SameFact {
    pub says: String,
    /// The entry on whose line a disagreement is shown.
    pub at: String,
    /// Reads the lines' values as text, by their entries' names.
    pub holds: Expression,
}

impl Dictionary {
    /// Checks what spans entries, and adds an UNKNOWN block if there is none.
    pub fn completed(mut self) -> Result<Self, InputError> {
        if self.entries().all(|entry| entry.unknowns) {
            return Err(InputError::new("the dictionary has no entries"));
        }
        if !self.entries().any(|entry| entry.unknowns) {
            self.blocks.push(Block {
                name: "UNKNOWN".into(),
                id_prefix: Some("U".into()),
                note: None,
                pass: Pass::First,
                entries: vec![DictionaryEntry::of_unknowns("Unknown")],
            });
        }
        self.check_blocks().and(self.check_entries()).and(self.check_references()).map(|()| self)
    }

    pub fn entries(&self) -> impl Iterator<Item = &DictionaryEntry> {
        self.blocks.iter().flat_map(|block| &block.entries)
    }

    pub fn entry(&self, name: &str) -> Option<&DictionaryEntry> {
        self.entries().find(|entry| entry.name == name)
    }

    /// A variable is only printed if plain entries draw it and nothing computes with it.
    pub(crate) fn use_of(&self, variable: &str) -> Use {
        let schema = self.context_schema.as_ref().map(Schema::as_json);
        let declared = schema.and_then(|it| it.get("properties")?.get(variable)?.get("type"));
        let is_drawn = |entry: &DictionaryEntry| {
            entry.source.as_deref() == Some(variable) && entry.list.is_none()
        };
        let mut expressions = self.facts.values().chain(self.expressions_of(Pass::Second));
        match declared {
            Some(kind) if kind == "string" => Use::Text,
            None if self.entries().any(is_drawn)
                && !expressions.any(|it| it.names().contains(variable)) =>
            {
                Use::Printed
            }
            _ => Use::Any,
        }
    }

    pub fn has_second_pass(&self) -> bool {
        self.blocks.iter().any(|block| block.pass == Pass::Second)
    }

    /// The first way in which the variables break the context schema. A null counts as left out.
    pub fn objection_to(&self, variables: &Object) -> Option<String> {
        self.context_schema.as_ref()?.violation(&without_nulls(variables))
    }

    pub fn facts_of(&self, variables: &Object) -> Facts {
        Facts::new(variables, &self.facts)
    }

    fn blocks_of(&self, pass: Pass) -> impl Iterator<Item = &Block> {
        self.blocks.iter().filter(move |block| block.pass == Pass::First || pass == Pass::Second)
    }

    /// Those whose values may stand in the prompt of this pass.
    pub fn expressions_of(&self, pass: Pass) -> impl Iterator<Item = &Expression> {
        self.blocks_of(pass).flat_map(|block| {
            block.note.iter().chain(block.entries.iter().filter_map(|it| it.expression.as_ref()))
        })
    }

    pub fn check_calls(&self) -> Result<(), InputError> {
        let drawn = self.facts.values().chain(self.expressions_of(Pass::Second));
        drawn
            .chain(self.same_facts.iter().map(|it| &it.holds))
            .try_for_each(Expression::check_calls)
    }

    /// Every variable that it may read from a request.
    pub fn variables(&self) -> BTreeSet<String> {
        let drawn = self.expressions_of(Pass::Second);
        let named = self.facts.values().chain(drawn).flat_map(Expression::names);
        let roots = self
            .entries()
            .flat_map(DictionaryEntry::paths)
            .filter_map(|path| path.split('.').next());
        let all = named.map(String::as_str).chain(roots).chain(self.unavailable.as_deref());
        all.filter(|name| !self.facts.contains_key(*name)).map(str::to_owned).collect()
    }

    fn check_blocks(&self) -> Result<(), InputError> {
        let (mut names, mut prefixes) = (HashSet::new(), HashSet::new());
        for block in &self.blocks {
            let (name, prefix) = (&block.name, block.id_prefix.as_deref());
            let is_plain = |c: char| c.is_alphanumeric() || " _-".contains(c);
            let is_prefix =
                |text: &str| !text.is_empty() && text.bytes().all(|b| b.is_ascii_uppercase());
            let holds_unknowns = block.entries.iter().any(|entry| entry.unknowns);
            let can_vanish = block.pass == Pass::Second
                || block.entries.iter().any(|entry| entry.missing == Missing::BlockOmitted);
            let fault = if name.is_empty() || name.trim() != name || !name.chars().all(is_plain) {
                "a name takes letters, digits, `_`, `-` and spaces between them"
            } else if !names.insert(name) {
                "another block has this name"
            } else if prefix.is_some_and(|prefix| !is_prefix(prefix)) {
                "`id-prefix` takes the capital letters A to Z"
            } else if prefix.is_some_and(|prefix| !prefixes.insert(prefix)) {
                "another block has this `id-prefix`"
            } else if holds_unknowns && (prefix.is_none() || can_vanish) {
                "the block that lists the unknowns needs an `id-prefix`, and must always be drawn"
            } else {
                continue;
            };
            return Err(InputError::new(format!("block `{name}`: {fault}")));
        }
        Ok(())
    }

    fn check_entries(&self) -> Result<(), InputError> {
        let (mut names, mut unknown_lines) = (HashSet::new(), 0);
        for entry in self.entries() {
            unknown_lines += usize::from(entry.unknowns);
            let stem = entry.name.trim_end_matches(|c: char| c.is_ascii_digit());
            let counter = entry.list.as_ref().and_then(|list| list.counted_by.as_deref());
            let is_fact = |path: &str| path.split('.').take(1).any(|r| self.facts.contains_key(r));
            let fault = if !names.insert(&entry.name) {
                "another entry has this name"
            } else if stem != entry.name && self.entry(stem).is_some_and(|e| e.list.is_some()) {
                "the name reads as a numbered line of a list"
            } else if unknown_lines > 1 {
                "only one entry can list the unknowns"
            } else if counter.is_some_and(|name| self.entry(name).is_none()) {
                "`counted-by` names no entry"
            } else if entry.paths().any(is_fact) {
                "a path cannot read a derived fact; use `expression`"
            } else {
                continue;
            };
            return Err(InputError::new(format!("entry `{}`: {fault}", entry.name)));
        }
        Ok(())
    }

    fn check_references(&self) -> Result<(), InputError> {
        for (index, (name, fact)) in self.facts.iter().enumerate() {
            let is_later = |read: &&String| self.facts.get_index_of(*read) >= Some(index);
            if let Some(later) = fact.names().iter().find(is_later) {
                let message = format!("fact `{name}`: it reads `{later}`, which is not above it");
                return Err(InputError::new(message));
            }
        }
        for SameFact { says, at, holds } in &self.same_facts {
            let is_line = |name: &&String| self.entry(name).is_some_and(|e| e.list.is_none());
            if let Some(name) = holds.names().iter().chain([at]).find(|name| !is_line(name)) {
                let message = format!("same fact {says:?}: `{name}` is no entry of one line");
                return Err(InputError::new(message));
            }
        }
        Ok(())
    }
}

impl Block {
    /// The grade that all of its entries have, which then stands in the header.
    pub fn shared_grade(&self) -> Option<FactGrade> {
        let mut grades = self.entries.iter().filter(|e| !e.unknowns).map(|entry| entry.grade);
        grades.next()?.filter(|&first| grades.all(|grade| grade == Some(first)))
    }
}

fn without_nulls(fields: &Object) -> Value {
    fn inside(value: &Value) -> Value {
        match value {
            Value::Object(fields) => without_nulls(fields),
            Value::Array(items) => items.iter().map(inside).collect(),
            scalar => scalar.clone(),
        }
    }
    filled(fields).map(|(name, value)| (name, inside(value))).collect()
}

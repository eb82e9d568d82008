//! Replaces personal data in a text by a label, such as `[email]`.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use engine::text::fixed_pattern;
use regex::Regex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::fold::find_folded;
use crate::InputError;

// Word boundaries are ASCII, since a Korean particle follows a number with no space.
static EMAIL: LazyLock<Regex> = LazyLock::new(|| {
    fixed_pattern(
        r"[\p{Latin}0-9._%+'-]+(?:@|%40)[\p{Latin}0-9-]+(?:\.[\p{Latin}0-9-]+)*\.[A-Za-z]{2,}",
    )
});
static PHONE: LazyLock<Regex> = LazyLock::new(|| {
    // Digits that run on from a letter are part of an id, unless they are grouped.
    let shapes = [
        r"\+[1-9](?:[ ().-]{0,2}[0-9]){7,14}",
        r"(?:\([0-9]{2,4}\) ?|(?-u:\b)[0-9]{3}[ .-])[0-9]{3,4}[ .-][0-9]{4}",
        r"0[1-9][0-9]{0,3}(?: ?[.)-] ?| )[0-9]{3,4}(?: ?[.-] ?| )[0-9]{4}",
        r"(?-u:\b)0[1-9][0-9]{0,3}[ -]?[0-9]{3,4}[ .-]?[0-9]{4}",
        r"(?-u:\b)0[1-9][0-9]{1,3} [0-9]{6,8}",
        r"(?-u:\b)0[1-9](?:[ .][0-9]{2}){4}",
    ];
    fixed_pattern(&format!(r"(?:{})(?-u:\b)", shapes.join("|")))
});
static RESIDENT_NUMBER: LazyLock<Regex> = LazyLock::new(|| {
    let born = "[0-9]{2}(?:0[1-9]|1[0-2])(?:0[1-9]|[12][0-9]|3[01])";
    fixed_pattern(&format!(r"(?:{born} ?- ?|(?-u:\b){born} ?)[1-8][0-9]{{6}}(?-u:\b)"))
});
static DIGIT_GROUPS: LazyLock<Regex> = LazyLock::new(|| fixed_pattern(r"[0-9](?:[ -]?[0-9]){12,}"));

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct Masks {
    masks: Vec<Mask>,
    /// Matches that are nobody's personal data.
    #[serde(skip)]
    spared: Vec<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "MaskName", into = "MaskName")]
#[schemars(with = "MaskName")]
enum Mask {
    Email,
    Phone,
    Card,
    KrRrn,
    Own(Regex),
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(
    untagged,
    deny_unknown_fields,
    expecting = "expected email, phone, card, kr-rrn or {regex: ...}"
)]
enum MaskName {
    BuiltIn(String),
    Own { regex: String },
}

impl TryFrom<MaskName> for Mask {
    type Error = InputError;

    fn try_from(name: MaskName) -> Result<Self, InputError> {
        match name {
            MaskName::Own { regex } => Regex::new(&regex).map(Self::Own).map_err(InputError::new),
            MaskName::BuiltIn(name) => [Self::Email, Self::Phone, Self::Card, Self::KrRrn]
                .into_iter()
                .find(|mask| mask.label().eq_ignore_ascii_case(name.trim()))
                .ok_or_else(|| {
                    InputError::new(format!(
                        "`{name}` is not email, phone, card, kr-rrn or {{regex: ...}}"
                    ))
                }),
        }
    }
}

impl From<Mask> for MaskName {
    fn from(mask: Mask) -> Self {
        match mask {
            Mask::Own(regex) => Self::Own { regex: regex.to_string() },
            other => Self::BuiltIn(other.label().to_owned()),
        }
    }
}

impl Mask {
    fn label(&self) -> &'static str {
        match self {
            Self::Email => "email",
            Self::Phone => "phone",
            Self::Card => "card",
            Self::KrRrn => "kr-rrn",
            Self::Own(_) => "masked",
        }
    }

    fn find(&self, text: &str) -> Vec<Range<usize>> {
        let all = |pattern: &Regex| {
            pattern.find_iter(text).map(|it| it.range()).filter(|it| !it.is_empty()).collect()
        };
        match self {
            Self::Email => all(&EMAIL),
            Self::Own(regex) => all(regex),
            Self::Phone => find_folded(text, |text| numbers(&PHONE, text)),
            Self::KrRrn => find_folded(text, |text| numbers(&RESIDENT_NUMBER, text)),
            Self::Card => {
                find_folded(text, |text| DIGIT_GROUPS.find_iter(text).flat_map(cards).collect())
            }
        }
    }
}

/// Those that are not the end of a longer number.
fn numbers(pattern: &Regex, text: &str) -> Vec<Range<usize>> {
    let is_digit = |it: char| it.is_ascii_digit();
    let runs_on = |it: &regex::Match<'_>| {
        it.as_str().starts_with(is_digit) && text[..it.start()].ends_with(is_digit)
    };
    pattern.find_iter(text).filter(|it| !runs_on(it)).map(|it| it.range()).collect()
}

/// Any run of whole groups may be the number, since an expiry date or a code often follows it.
fn cards(run: regex::Match<'_>) -> Vec<Range<usize>> {
    let (bytes, mut found) = (run.as_str().as_bytes(), Vec::new());
    let is_gap =
        |at: Option<usize>| at.and_then(|at| bytes.get(at)).is_none_or(|it| !it.is_ascii_digit());
    // Times in milliseconds start with 1, and no card does.
    let starts = (0..bytes.len())
        .filter(|&at| is_gap(at.checked_sub(1)) && (b'2'..=b'9').contains(&bytes[at]));
    for start in starts {
        let mut digits = Vec::new();
        for at in (start..bytes.len()).filter(|&at| bytes[at].is_ascii_digit()).take(19) {
            digits.push(u32::from(bytes[at] - b'0'));
            if digits.len() >= 13 && is_gap(Some(at + 1)) && passes_luhn(&digits) {
                found.push(run.start() + start..run.start() + at + 1);
            }
        }
    }
    found
}

fn passes_luhn(digits: &[u32]) -> bool {
    let weigh = |(place, &digit): (usize, &u32)| {
        if place % 2 == 0 { digit } else { digit * 2 % 10 + digit / 5 }
    };
    digits.iter().rev().enumerate().map(weigh).sum::<u32>() % 10 == 0
}

impl Masks {
    pub fn is_empty(&self) -> bool {
        self.masks.is_empty()
    }

    /// These masks, but for what stands in the given texts, such as a help desk's own address.
    pub fn sparing<'a>(&self, texts: impl IntoIterator<Item = &'a String>) -> Self {
        let found = |text: &'a String| {
            self.masks.iter().flat_map(|mask| mask.find(text)).map(|at| text[at].to_owned())
        };
        Self { masks: self.masks.clone(), spared: texts.into_iter().flat_map(found).collect() }
    }

    /// All look at the original, so that one's label cannot hide part of another's match.
    fn plain<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let each = self
            .masks
            .iter()
            .flat_map(|mask| mask.find(text).into_iter().map(|at| (at, mask.label())));
        let is_spared = |at: &Range<usize>| self.spared.iter().any(|it| *it == text[at.clone()]);
        let mut found: Vec<_> = each.filter(|(at, _)| !is_spared(at)).collect();
        if found.is_empty() {
            return text.into();
        }
        found.sort_by_key(|(at, _)| (at.start, std::cmp::Reverse(at.end)));
        let (mut masked, mut done) = (String::new(), 0);
        for (at, label) in found {
            if at.start >= done {
                masked.extend([&text[done..at.start], "[", label, "]"]);
            }
            done = done.max(at.end);
        }
        (masked + &text[done..]).into()
    }

    /// JSON, whole or as a line, is masked by its values: an escape then hides nothing, and it stays JSON.
    pub fn text<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let as_json = |text: &str| {
            let json = Some(text)
                .filter(|it| !self.is_empty() && it.trim_start().starts_with(['{', '[']))?;
            let mut value: Value = serde_json::from_str(json).ok()?;
            if self.value(&mut value) {
                return Some(Some(value.to_string()));
            }
            // Of a name that is given twice, the parser has dropped the first value.
            let has_lost_one = self.plain(json) != json && {
                let kept = value.to_string();
                self.plain(&kept) == kept
            };
            Some(has_lost_one.then(|| value.to_string()))
        };
        if let Some(masked) = as_json(text) {
            return masked.map_or(text.into(), Cow::Owned);
        }
        // An answer's tool calls are its last line.
        match text.rsplit_once('\n').and_then(|(words, last)| Some((words, as_json(last)??))) {
            Some((words, calls)) => format!("{}\n{calls}", self.plain(words)).into(),
            None => self.plain(text),
        }
    }

    /// Returns whether it changed.
    pub fn in_place(&self, text: &mut String) -> bool {
        let Cow::Owned(masked) = self.text(text) else { return false };
        *text = masked;
        true
    }

    pub(super) fn value(&self, value: &mut Value) -> bool {
        match value {
            Value::String(text) => self.in_place(text),
            Value::Number(number) => {
                let mut text = number.to_string();
                // A fraction's digits may pass for anything.
                let is_masked = !text.contains('.') && self.in_place(&mut text);
                is_masked.then(|| *value = text.into()).is_some()
            }
            Value::Array(items) => items.iter_mut().fold(false, |any, item| self.value(item) | any),
            Value::Object(fields) => {
                let mut any = false;
                for (number, (mut name, mut field)) in
                    std::mem::take(fields).into_iter().enumerate()
                {
                    if self.in_place(&mut name) {
                        (name, any) = (format!("{name} {number}"), true);
                    }
                    any |= self.value(&mut field);
                    fields.insert(name, field);
                }
                any
            }
            Value::Null | Value::Bool(_) => false,
        }
    }
}

//! Python's format specification: `[[fill]align][sign][z][#][0][width][grouping][.precision][type]`.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use crate::text::{fixed_pattern, head};

/// A width or a precision has at most four digits, which bounds what one field can print.
static SPEC: LazyLock<Regex> = LazyLock::new(|| {
    fixed_pattern(concat!(
        r"(?s)^(?:(?<fill>.)?(?<align>[<>=^]))?(?<sign>[-+ ])?(?<z>z)?(?<alternate>#)?(?<zero>0)?",
        r"(?<width>[0-9]{1,4})?(?<grouping>[,_])?(?:\.(?<precision>[0-9]{1,4}))?",
        r"(?<kind>[bcdeEfFgGnosxX%])?$",
    ))
});

#[derive(Debug, Clone)]
pub(super) struct Spec {
    fill: char,
    align: Option<char>,
    /// A `0` stands before the width, and no fill does.
    zero: bool,
    sign: Option<char>,
    no_negative_zero: bool,
    alternate: bool,
    width: usize,
    grouping: Option<char>,
    precision: Option<usize>,
    kind: Option<char>,
}

impl Spec {
    /// None for one that Python refuses with every value.
    pub fn parse(text: &str) -> Option<Self> {
        let found = SPEC.captures(text)?;
        let sign = |name: &str| found.name(name).and_then(|it| it.as_str().chars().next());
        let count = |name: &str| found.name(name).and_then(|it| it.as_str().parse().ok());
        let zero = sign("zero").is_some() && sign("fill").is_none();
        let spec = Self {
            fill: sign("fill").unwrap_or(if zero { '0' } else { ' ' }),
            align: sign("align"),
            zero,
            sign: sign("sign"),
            no_negative_zero: sign("z").is_some(),
            alternate: sign("alternate").is_some(),
            width: count("width").unwrap_or(0),
            grouping: sign("grouping"),
            precision: count("precision"),
            kind: sign("kind"),
        };
        let can_group = !matches!(
            (spec.grouping, spec.kind),
            (Some(_), Some('c' | 'n' | 's')) | (Some(','), Some('b' | 'o' | 'x' | 'X'))
        );
        let fits_any = spec.takes_text() || spec.integer(1).is_some() || spec.float(1.0).is_some();
        (can_group && fits_any).then_some(spec)
    }

    pub fn takes_text(&self) -> bool {
        matches!(self.kind, None | Some('s'))
            && self.sign.or(self.grouping).is_none()
            && !(self.no_negative_zero || self.alternate || self.align == Some('='))
    }

    pub fn takes_numbers(&self) -> bool {
        self.kind != Some('s')
    }

    /// An error says what the value must be.
    pub fn apply(&self, value: &Value) -> Result<String, &'static str> {
        let whole = |number: Option<i128>| number.and_then(|number| self.integer(number));
        let printed = match value {
            Value::String(text) if self.takes_text() => Some(self.text(text)),
            // Unlike Python, it takes a number that was sent as text.
            Value::String(text) => {
                let text = text.trim();
                let integer = text.parse().ok().filter(|_| !self.is_for_floats());
                whole(integer).or_else(|| self.float(text.parse().ok()?))
            }
            Value::Bool(truth) => whole(Some((*truth).into())),
            Value::Number(number) => match number.as_i128() {
                None => number.as_f64().and_then(|number| self.float(number)),
                integer => whole(integer),
            },
            _ => None,
        };
        printed.ok_or(match self.kind {
            Some('s') => "text",
            Some('c') => "the number of a character",
            Some('b' | 'd' | 'o' | 'x' | 'X') => "a whole number",
            _ if value.is_number() || value.is_boolean() => "a number with a decimal point",
            _ if self.takes_text() => "text or a number",
            _ => "a number",
        })
    }

    fn is_for_floats(&self) -> bool {
        matches!(self.kind, Some('e' | 'E' | 'f' | 'F' | 'g' | 'G' | '%'))
    }

    fn text(&self, text: &str) -> String {
        let shown = head(text, self.precision.unwrap_or(usize::MAX));
        self.pad("", shown, self.align.unwrap_or('<'))
    }

    fn integer(&self, number: i128) -> Option<String> {
        if self.is_for_floats() {
            return self.float(number as f64);
        }
        if self.precision.is_some() || self.no_negative_zero {
            return None;
        }
        let size = number.unsigned_abs();
        let (base, digits) = match self.kind {
            None | Some('d' | 'n') => ("", size.to_string()),
            Some('b') => ("0b", format!("{size:b}")),
            Some('o') => ("0o", format!("{size:o}")),
            Some('x') => ("0x", format!("{size:x}")),
            Some('X') => ("0X", format!("{size:X}")),
            Some('c') if self.sign.is_none() && !self.alternate => {
                let character = char::from_u32(number.try_into().ok()?)?;
                return Some(self.number(false, "", "", &character.to_string()));
            }
            Some(_) => return None,
        };
        Some(self.number(number < 0, if self.alternate { base } else { "" }, &digits, ""))
    }

    fn float(&self, number: f64) -> Option<String> {
        if !self.is_for_floats() && !matches!(self.kind, None | Some('n')) {
            return None;
        }
        let (number, unit) =
            if self.kind == Some('%') { (number * 100.0, "%") } else { (number, "") };
        let mut text =
            if number.is_finite() { self.decimal(number.abs()) } else { number.abs().to_string() };
        if matches!(self.kind, Some('E' | 'F' | 'G')) {
            text.make_ascii_uppercase();
        }
        let is_zero = text.parse() == Ok(0.0);
        let is_negative =
            number.is_sign_negative() && !number.is_nan() && !(self.no_negative_zero && is_zero);
        text += unit;
        let (digits, rest) =
            text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len()));
        Some(self.number(is_negative, "", digits, rest))
    }

    /// A finite number that is not negative.
    fn decimal(&self, size: f64) -> String {
        let split = |scientific: String| {
            let (digits, exponent) = scientific.split_once('e').unwrap_or_default();
            (digits.to_owned(), exponent.parse::<i32>().unwrap_or_default())
        };
        let precision = self.precision.unwrap_or(6);
        let (mut digits, exponent) = match (self.kind, self.precision) {
            (Some('f' | 'F' | '%'), _) => (format!("{size:.precision$}"), None),
            (Some('e' | 'E'), _) => {
                let (digits, exponent) = split(format!("{size:.precision$e}"));
                (digits, Some(exponent))
            }
            (None, None) => {
                let shortest = format!("{size:e}");
                // Of two that are as short and as near, Python takes the even one.
                let decimals = shortest.find('e').unwrap_or_default().saturating_sub(2);
                let even = Some(format!("{size:.decimals$e}")).filter(|it| it.parse() == Ok(size));
                match split(even.unwrap_or(shortest)) {
                    (digits, exponent @ -4..16) => (with_point(&digits, exponent), None),
                    (digits, exponent) => (digits, Some(exponent)),
                }
            }
            (kind, _) => {
                let decimals = precision.max(1) - 1;
                let (digits, exponent) = split(format!("{size:.decimals$e}"));
                // With no type, one digit must be left for after the point.
                let most = decimals as i32 - i32::from(kind.is_none());
                let (mut digits, exponent) = match (-4..=most).contains(&exponent) {
                    true => (format!("{size:.*}", (decimals as i32 - exponent) as usize), None),
                    false => (digits, Some(exponent)),
                };
                if digits.contains('.') && !self.alternate {
                    digits.truncate(digits.trim_end_matches('0').trim_end_matches('.').len());
                }
                (digits, exponent)
            }
        };
        match (digits.contains('.'), self.kind, exponent) {
            (false, None, None) => digits += ".0",
            (false, ..) if self.alternate => digits.push('.'),
            _ => {}
        }
        digits + &exponent.map(|exponent| format!("e{exponent:+03}")).unwrap_or_default()
    }

    /// `digits` are those before the point, and `rest` is all after them.
    fn number(&self, is_negative: bool, base: &str, digits: &str, rest: &str) -> String {
        let sign = if is_negative { Some('-') } else { self.sign.filter(|sign| *sign != '-') };
        let lead: String = sign.into_iter().chain(base.chars()).collect();
        let align = self.align.unwrap_or(if self.zero { '=' } else { '>' });
        let Some(separator) = self.grouping.filter(|_| !digits.is_empty()) else {
            return self.pad(&lead, &format!("{digits}{rest}"), align);
        };
        // Zeros that fill the width are grouped like the digits.
        let is_filled = self.fill == '0' && align == '=';
        let least = if is_filled { self.width.saturating_sub(lead.len() + rest.len()) } else { 0 };
        let group = if matches!(self.kind, Some('b' | 'o' | 'x' | 'X')) { 4 } else { 3 };
        let mut backwards = Vec::new();
        for (place, digit) in digits.chars().rev().chain(std::iter::repeat('0')).enumerate() {
            if place >= digits.len() && backwards.len() >= least {
                break;
            }
            backwards.extend((place > 0 && place % group == 0).then_some(separator));
            backwards.push(digit);
        }
        self.pad(&lead, &(backwards.into_iter().rev().collect::<String>() + rest), align)
    }

    fn pad(&self, lead: &str, text: &str, align: char) -> String {
        let lacking = self.width.saturating_sub(lead.len() + text.chars().count());
        let fill = |count: usize| self.fill.to_string().repeat(count);
        match align {
            '<' => format!("{lead}{text}{}", fill(lacking)),
            '^' => format!("{}{lead}{text}{}", fill(lacking / 2), fill(lacking - lacking / 2)),
            '=' => format!("{lead}{}{text}", fill(lacking)),
            _ => format!("{}{lead}{text}", fill(lacking)),
        }
    }
}

/// Scientific notation's `1.25` and 1 as `12.5`.
fn with_point(digits: &str, exponent: i32) -> String {
    let digits = digits.replace('.', "");
    match usize::try_from(exponent).map(|exponent| exponent + 1) {
        Ok(whole) if whole < digits.len() => format!("{}.{}", &digits[..whole], &digits[whole..]),
        Ok(whole) => format!("{digits:0<whole$}"),
        Err(_) => format!("0.{}{digits}", "0".repeat(exponent.unsigned_abs() as usize - 1)),
    }
}

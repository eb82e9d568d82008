use std::fmt;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize, Serializer};

use super::Plan;
use crate::{Digest, InputError};

const STEPS: u16 = 10_000;

/// A part of the traffic, in steps of 0.01%. Written as a percentage.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize, JsonSchema)]
#[derive(derive_more::Display)]
#[serde(try_from = "f64")]
#[schemars(with = "f64", extend("minimum" = 0, "maximum" = 100))]
#[display("{}%", self.percent())]
pub struct Share(u16);

impl Share {
    pub const NONE: Self = Self(0);
    pub const HALF: Self = Self(STEPS / 2);
    pub const ALL: Self = Self(STEPS);

    pub const fn whole_percent(percent: u8) -> Self {
        if percent < 100 { Self(percent as u16 * 100) } else { Self::ALL }
    }

    pub fn percent(self) -> f64 {
        f64::from(self.0) / 100.0
    }

    pub fn fraction(self) -> f64 {
        f64::from(self.0) / f64::from(STEPS)
    }

    /// Whether it leaves traffic for both versions.
    pub fn splits(self) -> bool {
        Self::NONE < self && self < Self::ALL
    }

    /// Where an id falls, from 0 to 9,999. The same salt and id give the same place everywhere.
    pub fn bucket(salt: &str, id: &str) -> u16 {
        (Digest::of_joined(&[salt, ":", id]).prefix() % u64::from(STEPS)) as u16
    }

    /// A larger share with the same salt includes every id that a smaller one does.
    pub fn includes(self, salt: &str, id: &str) -> bool {
        Self::bucket(salt, id) < self.0
    }
}

impl TryFrom<f64> for Share {
    type Error = InputError;

    fn try_from(percent: f64) -> Result<Self, InputError> {
        let steps = (percent * 100.0).round();
        if (0.0..=100.0).contains(&percent) && (percent * 100.0 - steps).abs() < 1e-6 {
            Ok(Self(steps as u16))
        } else {
            Err(InputError::new(format!(
                "{percent} is not a percentage from 0 to 100 in steps of 0.01"
            )))
        }
    }
}

impl FromStr for Share {
    type Err = InputError;

    fn from_str(text: &str) -> Result<Self, InputError> {
        let percent = text.trim().trim_end_matches('%').trim_end().parse::<f64>();
        percent.map_err(|_| InputError::new("expected a percentage such as 10 or 2.5"))?.try_into()
    }
}

impl Serialize for Share {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        // Clients written for Contexa read an integer.
        if self.0.is_multiple_of(100) {
            serializer.serialize_u16(self.0 / 100)
        } else {
            serializer.serialize_f64(self.percent())
        }
    }
}

/// A list that narrows a canary; empty means everyone. Read from a list or comma-separated text.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[derive(derive_more::Display)]
#[serde(from = "ListOrText")]
#[display("{}", _0.join(", "))]
pub struct Targeting(Vec<String>);

#[derive(Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a list of names, or one comma-separated text")]
enum ListOrText {
    List(Vec<String>),
    Text(String),
}

impl From<ListOrText> for Targeting {
    fn from(given: ListOrText) -> Self {
        match given {
            ListOrText::List(names) => names.iter().map(String::as_str).collect(),
            ListOrText::Text(text) => text.as_str().into(),
        }
    }
}

impl From<&str> for Targeting {
    fn from(text: &str) -> Self {
        text.split(',').collect()
    }
}

impl<'a> FromIterator<&'a str> for Targeting {
    fn from_iter<I: IntoIterator<Item = &'a str>>(names: I) -> Self {
        let names = names.into_iter().map(str::trim).filter(|name| !name.is_empty());
        Self(names.map(Into::into).collect())
    }
}

impl Targeting {
    pub fn is_everyone(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether it names nobody whom `other` leaves out.
    pub fn is_within(&self, other: &Self) -> bool {
        other.is_everyone() || (!self.is_everyone() && self.0.iter().all(|it| other.0.contains(it)))
    }

    pub fn admits(&self, matches: impl Fn(&str) -> bool) -> bool {
        self.is_everyone() || self.0.iter().any(|name| matches(name))
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Canary {
    pub percent: Share,
    pub tenants: Targeting,
    pub resource_families: Targeting,
    /// Kept while a canary grows and new for the next, so the same users do not carry every risk.
    pub salt: String,
    /// None only if it was asked to run unwatched.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub guard: Option<Plan>,
    /// The guard has taken it out of traffic, until a person resumes or ends it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub paused: bool,
}

impl Canary {
    /// Whether its guard also grows it.
    pub fn grows(&self) -> bool {
        self.guard.as_ref().is_some_and(|plan| !plan.holds)
    }
}

impl fmt::Display for Canary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.percent)?;
        if !self.tenants.is_everyone() {
            write!(f, " of tenants {}", self.tenants)?;
        }
        if !self.resource_families.is_everyone() {
            write!(f, " on {}", self.resource_families)?;
        }
        if self.grows() {
            f.write_str(", guarded")?;
        }
        if self.paused {
            f.write_str(", paused")?;
        }
        Ok(())
    }
}

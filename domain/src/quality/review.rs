//! What a person makes of a pair, and whether the monitors made the same of it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString};

use crate::Digest;
use crate::language::{Phrase, phrase};

/// Which of a pair's answers are good.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Display, EnumString)]
#[strum(serialize_all = "UPPERCASE")]
pub enum Preference {
    Candidate,
    Base,
    Both,
    Neither,
}

/// What one monitor gave the two answers of a pair.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct PairScore {
    pub name: String,
    pub definition: Digest,
    pub candidate: f64,
    pub base: f64,
}

/// Over the reviewed pairs that a monitor has scored as it is defined now.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ReviewerAgreement {
    pub reviewed: u64,
    pub agreed: u64,
    /// The monitor preferred the very answer that the reviewer did not.
    pub opposed: u64,
}

impl Preference {
    /// For the candidate and for the base.
    pub fn scores(self) -> [f64; 2] {
        match self {
            Self::Candidate => [1.0, 0.0],
            Self::Base => [0.0, 1.0],
            Self::Both => [1.0, 1.0],
            Self::Neither => [0.0, 0.0],
        }
    }
}

impl ReviewerAgreement {
    pub fn count(&mut self, preference: Preference, score: &PairScore) {
        let PairScore { candidate, base, .. } = *score;
        let (agrees, opposes) = match preference {
            Preference::Candidate => (candidate > base, candidate < base),
            Preference::Base => (base > candidate, base < candidate),
            Preference::Both => (candidate.min(base) > 0.5, false),
            Preference::Neither => (candidate.max(base) <= 0.5, false),
        };
        self.reviewed += 1;
        self.agreed += u64::from(agrees);
        self.opposed += u64::from(opposes);
    }

    pub fn describe(self) -> Phrase {
        match self {
            Self { reviewed: 0, .. } => phrase!("no-pair-has-been-reviewed"),
            Self { reviewed, agreed, opposed } => {
                phrase!("agrees-on-of-reviewed-pairs", agreed, reviewed, opposed)
            }
        }
    }
}

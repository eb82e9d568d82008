//! A person says which answer of a pair is better, without knowing which version gave it.

use domain::access::{Permission, Principal};
use domain::evaluation::{Case, Expectation};
use domain::quality::{Preference, ScoreSource};
use domain::{PromptKey, Version};
use engine::input::from_borrowed;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Quality;
use crate::platform::{Error, Result};
use crate::store::{self, Score, StoredPair};

/// The name of reviewers' scores.
const NAME: &str = "review";

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ReviewQuery {
    pub prompt_key: PromptKey,
    /// Only the pairs of this candidate.
    pub prompt_version: Option<Version>,
    /// How many pairs to pass over.
    #[serde(default)]
    pub skip: usize,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ReviewQueue {
    pub waiting: i64,
    /// Those of them whose answers or scores differ. They come first.
    pub differing: i64,
    /// None when no pair is left.
    pub next: Option<BlindPair>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct BlindPair {
    pub pair_id: String,
    /// A line for each variable and message.
    pub input: String,
    pub a: String,
    pub b: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "UPPERCASE")]
pub enum ReviewChoice {
    A,
    B,
    /// Both are good.
    Both,
    Neither,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Review {
    pub pair_id: String,
    pub choice: ReviewChoice,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ReviewReceipt {
    /// The package of an answer that was found good, to make a case of.
    pub package_id: Option<String>,
}

impl Quality {
    /// Keyed, so that nobody can work out from the id which side is the candidate.
    fn candidate_is_a(&self, pair: &StoredPair) -> bool {
        self.keys.derive(&format!("review {}", pair.id())).prefix().is_multiple_of(2)
    }

    /// Both answers are read as packages are, and so are logged.
    pub async fn next_pair(&self, by: &Principal, asked: &ReviewQuery) -> Result<ReviewQueue> {
        let (key, candidate) = (&asked.prompt_key, asked.prompt_version.as_ref());
        by.authorize(Permission::ReadText, Some(key), None)?;
        let reach = by.reach(Permission::ReadText);
        let mut tx = self.database.read().await?;
        store::releases::require(&mut tx, key).await?;
        if self.snapshots.keeps_hashes_only(key) {
            return Err(Error::unprocessable(
                "HASHES_ONLY",
                format!("{key} keeps hashes only, so there is no text to review"),
            ));
        }
        let (differing, waiting) =
            store::pairs::count_to_review(&mut tx, &reach, key, candidate).await?;
        let pair =
            store::pairs::next_to_review(&mut tx, &reach, key, candidate, asked.skip).await?;
        drop(tx);
        let Some(pair) = pair else { return Ok(ReviewQueue { waiting, differing, next: None }) };

        let (mut input, mut answers) = (String::new(), [const { String::new() }; 2]);
        for ((_, id), answer) in pair.sides.iter().zip(&mut answers) {
            let content = self.log.package(by, id).await?.package.content;
            let Some(content) = content else { continue };
            input = Case::new(from_borrowed(&content.input)?, Expectation::default()).gist();
            *answer = content.answer_text;
        }
        if !self.candidate_is_a(&pair) {
            answers.reverse();
        }
        let [a, b] = answers;
        Ok(ReviewQueue {
            waiting,
            differing,
            next: Some(BlindPair { pair_id: pair.id(), input, a, b }),
        })
    }

    /// A second review of a pair replaces the first. People choose what they review, so their
    /// scores enter no test.
    pub async fn review_pair(&self, by: &Principal, review: &Review) -> Result<ReviewReceipt> {
        let mut tx = self.database.write(store::scores::LOCK).await?;
        let unknown = || Error::not_found("UNKNOWN_PAIR", "no stored pair has this id");
        let pair = store::pairs::get(&mut tx, &review.pair_id).await?.ok_or_else(unknown)?;
        by.authorize(
            Permission::ReadText,
            Some(&pair.request.prompt_key),
            Some(&pair.request.scope),
        )?;
        let preference = match review.choice {
            ReviewChoice::Both => Preference::Both,
            ReviewChoice::Neither => Preference::Neither,
            side if (side == ReviewChoice::A) == self.candidate_is_a(&pair) => {
                Preference::Candidate
            }
            _ => Preference::Base,
        };
        store::pairs::put_review(&mut tx, &review.pair_id, preference).await?;
        let mut good = None;
        for ((version, package_id), value) in pair.sides.iter().zip(preference.scores()) {
            let score = Score {
                reviewer: Some(by.user.to_string()),
                package_id: Some(package_id.clone()),
                ..pair.request.score(version, ScoreSource::Reviewer, NAME, value)
            };
            self.scores.keep(&mut tx, &pair.request, score).await?;
            good = (value > 0.0).then(|| package_id.clone()).or(good);
        }
        tx.commit().await.map(|()| ReviewReceipt { package_id: good })
    }
}

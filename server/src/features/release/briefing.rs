//! What a reviewer needs in order to decide on a move: the change, and what is known of it now.

use domain::Version;
use domain::access::Principal;
use domain::evaluation::Evidence;
use domain::quality::PairSummary;
use domain::release::RestedOn;
use engine::bundle::{self, ElementDiff, TextChange};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Releases;
use crate::platform::{Error, Result};
use crate::store;

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Briefing {
    /// What it is compared with. None where nothing else is live.
    pub live_version: Option<Version>,
    pub texts: Vec<TextChange>,
    pub elements: Vec<ElementDiff>,
    /// The evaluation that the gate reads.
    pub evidence: Option<Evidence>,
    /// One for each monitor.
    pub pairs: Vec<PairSummary>,
    pub rested_on: RestedOn,
}

impl Releases {
    pub async fn briefing(&self, by: &Principal, execution_key: &str) -> Result<Briefing> {
        let mut tx = self.database.read().await?;
        let proposal = store::proposals::get(&mut tx, execution_key).await?;
        let unknown =
            || Error::not_found("UNKNOWN_REQUEST", "no move has been asked for under this key");
        let movement = proposal.as_ref().and_then(|it| it.movement()).ok_or_else(unknown)?;
        let asked = &movement.transition;
        by.require_sight(&asked.prompt_key)?;
        let prompt = self.prompts.load(&mut tx, &asked.prompt_key).await?;
        let (scope, version) = (&asked.registry_scope, &asked.prompt_version);
        let live_version = movement.live_version.clone().filter(|live| live != version);
        let candidate = prompt.version(version)?;
        let live = live_version.as_ref().map(|live| prompt.version(live)).transpose()?;
        let texts = match (live.and_then(|it| it.bundle()), candidate.bundle()) {
            (Some(old), Some(new)) => bundle::word_diff(old, new),
            (None, Some(new)) => bundle::all_words(new),
            (_, None) => Vec::new(),
        };
        Ok(Briefing {
            texts,
            elements: live.map(|live| bundle::diff(live, candidate).elements).unwrap_or_default(),
            evidence: prompt.detail(scope, version, Vec::new())?.gate.evidence,
            pairs: live_version
                .as_ref()
                .map(|live| prompt.pairs_beside(version, live))
                .unwrap_or_default(),
            rested_on: prompt.rested_on(scope, version),
            live_version,
        })
    }
}

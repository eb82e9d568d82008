//! The one way in for a score, whoever gives it.

use std::sync::Arc;

use domain::Digest;
use domain::quality::Sum;

use super::observations::Observations;
use super::snapshot::Snapshots;
use crate::platform::{Result, Settings};
use crate::store::{self, Score, ScoredRequest, Tx, WatchedSeries};

pub struct Scores {
    pub(crate) settings: Arc<Settings>,
    pub(crate) snapshots: Arc<Snapshots>,
    pub(crate) observations: Arc<Observations>,
}

impl Scores {
    /// Returns whether it replaced one. The caller holds the scores' lock, and has seen that the
    /// request is not erased.
    pub(crate) async fn keep(
        &self,
        tx: &mut Tx,
        request: &ScoredRequest,
        mut score: Score,
    ) -> Result<bool> {
        // A comment or a judge's reason may quote the very text that is to stay out.
        let keeps_text = self.settings.evidence.capture_enabled
            && !self.snapshots.keeps_hashes_only(&request.prompt_key);
        score.comment = score.comment.filter(|comment| keeps_text && !comment.trim().is_empty());
        score
            .comment
            .iter_mut()
            .for_each(|comment| _ = self.settings.evidence.mask.in_place(comment));
        store::scores::put(tx, request, &score).await
    }

    /// Adds a score to its version's past, if that version serves. `definition` is of its scale.
    pub(crate) fn watch(
        &self,
        request: &ScoredRequest,
        score: &Score,
        definition: Digest,
        badness: f64,
    ) {
        let snapshot = self.snapshots.current();
        let registry = snapshot.deployments.get(&request.prompt_key).map(|it| &it.registry);
        let version = &score.prompt_version;
        if let Some(scope) =
            registry.and_then(|it| self.observations.scope_of_past(it, &request.scope, version))
        {
            let release = (request.prompt_key.clone(), scope, version.clone());
            let series = WatchedSeries { release, score: Some((score.name.clone(), definition)) };
            self.observations.add_to_past(series, Sum::one(badness));
        }
    }
}

//! The tasks that commit packages: one for the small ones, and one for the large. Whatever has
//! queued up during a commit goes into the next.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::{Duration, Instant};

use domain::Digest;
use domain::evidence::{Fact, Leaf, Masks, Provenance, commitment};

use super::Sealer;
use super::capture::Capture;
use super::queue::{PATIENCE, SealingJob, SealingJobs, SealingTicket};
use crate::platform::{Error, Result, random_secret};
use crate::store::{self, Encoder, Sealed, ZstdDictionary, log, to_body};

const BATCH: usize = 256;
/// A batch is closed once it has this much, so that a long queue makes room as it goes.
const BATCH_BYTES: usize = 16 << 20;
/// A commit costs as much as several packages, so a busy node waits this long for more.
const LINGER: Duration = Duration::from_millis(3);
const CACHED_DICTIONARIES: usize = 128;
/// What even a slow database writes in a second.
const WRITTEN_BYTES: usize = 4 << 20;

impl SealingJobs {
    /// Adds what is waiting, as far as the batch has room. Returns whether it has more.
    fn fill(&mut self, batch: &mut Vec<SealingJob>) -> bool {
        let mut bytes: usize = batch.iter().map(|job| job.receipt.bytes).sum();
        while batch.len() < BATCH && bytes < BATCH_BYTES {
            let Ok(job) = self.incoming.try_recv() else { return true };
            bytes += job.receipt.bytes;
            batch.push(job);
        }
        false
    }
}

impl Sealer {
    /// Runs until the node stops, and then until every call that has a room is sealed.
    pub(crate) async fn keep_sealing(self: Arc<Self>, mut jobs: SealingJobs) {
        let (mut dictionaries, mut busy_until) = (HashMap::new(), Instant::now());
        loop {
            let first = tokio::select! {
                first = jobs.incoming.recv() => first,
                () = self.runner.stopping.cancelled(), if jobs.open.is_some() => {
                    jobs.open = None;
                    continue;
                }
            };
            let Some(first) = first else { return };
            let mut batch = vec![first];
            if jobs.fill(&mut batch) && (Instant::now() < busy_until || batch.len() > 1) {
                tokio::time::sleep(LINGER).await;
                jobs.fill(&mut batch);
            }
            let had_company = batch.len() > 1;
            let (captures, receipts): (Vec<_>, Vec<_>) =
                batch.into_iter().map(|job| (job.capture, job.receipt)).unzip();
            let was_failing = self.sealing.is_failing();
            let result = self.commit_batch(captures, &mut dictionaries).await;
            if had_company {
                busy_until = Instant::now() + LINGER;
            }
            // Only a dictionary that is known to be stored may stay.
            if result.is_err() || dictionaries.len() > CACHED_DICTIONARIES {
                dictionaries.clear();
            }
            self.sealing.set_failing(result.is_err());
            match result {
                Ok(()) => receipts.into_iter().for_each(SealingTicket::committed),
                Err(error) if !was_failing => error.log(),
                Err(_) => {}
            }
        }
    }

    async fn commit_batch(
        &self,
        captures: Vec<Capture>,
        dictionaries: &mut HashMap<Digest, Arc<ZstdDictionary>>,
    ) -> Result<()> {
        let mut new = Vec::new();
        let (mut work, mut repeatable) = (Vec::new(), HashSet::new());
        for capture in captures {
            // Only a reported or replayed package can come twice. Any other has a fresh id.
            let package = &capture.package;
            if package.provenance == Provenance::Reported || package.replayed.is_some() {
                repeatable.insert(package.package_id.clone());
            }
            let bundle = &capture.bundle;
            let dictionary = dictionaries
                .entry(bundle.hash())
                .or_insert_with(|| new.push_mut(Arc::new(ZstdDictionary::of(bundle))).clone())
                .clone();
            let hashes_only = self.snapshots.keeps_hashes_only(bundle.key());
            work.push((capture, dictionary, hashes_only));
        }
        let (keys, settings) = (self.keys.clone(), self.settings.clone());
        let encode_all = move || {
            let mut encoder = Encoder::new(&keys);
            work.into_iter()
                .map(|one| encode(one, &settings.evidence.mask, &mut encoder))
                .collect::<Result<Vec<_>>>()
        };
        let encoded = tokio::task::spawn_blocking(encode_all).await.map_err(Error::internal)??;

        let bytes: usize = encoded.iter().map(|(_, sealed)| sealed.bytes()).sum();
        let patience = PATIENCE + Duration::from_secs((bytes / WRITTEN_BYTES) as u64);
        let mut writing = std::pin::pin!(self.write_batch(encoded, &repeatable, new));
        if let Ok(result) = tokio::time::timeout(patience, &mut writing).await {
            return result;
        }
        // Callers need wait no longer, but the packages may still get through.
        self.sealing.set_failing(true);
        writing.await
    }

    async fn write_batch(
        &self,
        encoded: Vec<(Leaf, Sealed)>,
        repeatable: &HashSet<String>,
        new: Vec<Arc<ZstdDictionary>>,
    ) -> Result<()> {
        let mut tx = self.database.write(log::LOCK).await?;
        let (mut ids, mut leaves, mut rows) = (HashSet::new(), Vec::new(), Vec::new());
        for (leaf, sealed) in encoded {
            let id = &sealed.columns.package_id;
            let is_sealed = repeatable.contains(id) && log::has_package(&mut tx, id).await?;
            if !is_sealed && ids.insert(id.clone()) {
                leaves.push(leaf);
                rows.push(sealed);
            }
        }
        for dictionary in new {
            dictionary.store(&mut tx).await?;
        }
        let first = log::append(&mut tx, &leaves).await?;
        let columns: Vec<_> = rows.iter().map(|sealed| &sealed.columns).collect();
        let erasures = store::erasures::overtaken(&mut tx, &columns).await?;
        let mut kept = Vec::new();
        for ((index, sealed), erasure) in (first..).zip(rows).zip(erasures) {
            match erasure {
                None => kept.push((index, sealed)),
                // It has its leaf, so the log accounts for the id that a caller is given.
                Some(erasure) => {
                    let leaf = Leaf::new(self.clock.now(), erasure.of(vec![index.cast_unsigned()]));
                    log::append(&mut tx, &[leaf]).await?;
                }
            }
        }
        store::packages::insert(&mut tx, kept).await?;
        tx.commit().await
    }
}

fn encode(
    (capture, dictionary, hashes_only): (Capture, Arc<ZstdDictionary>, bool),
    masks: &Masks,
    encoder: &mut Encoder<'_>,
) -> Result<(Leaf, Sealed)> {
    let Capture { mut package, bundle, input, .. } = capture;
    package.content_mut().input = serde_json::to_value(input).map_err(Error::internal)?;
    package.observe_minimum_action(&bundle);
    if !masks.is_empty() {
        package.mask(
            &masks.sparing(bundle.texts().values()),
            bundle.decision_field(),
            random_secret::<16>(),
        );
    }
    package.finish(bundle.decision_field(), hashes_only);
    let (payload, salt, columns) = (to_body(&package)?, random_secret::<16>(), package.columns());
    let fact = Fact::Package {
        package_id: columns.package_id.clone(),
        prompt_key: columns.prompt_key.clone(),
        request_key: columns.request_key.clone(),
        commitment: commitment(&salt, &payload),
    };
    let leaf = Leaf::new(columns.captured_at, fact);
    Ok((leaf, encoder.encode((columns, salt), (payload, package.content), &dictionary)?))
}

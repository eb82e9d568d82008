//! The one task that commits packages. Whatever has queued up during a commit goes into the next.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use domain::Digest;
use domain::evidence::{Fact, Leaf, Provenance, commitment};
use tokio::sync::{OwnedSemaphorePermit, Semaphore, mpsc, oneshot};
use zstd::zstd_safe::CCtx;

use super::codec::Dictionary;
use super::store::{self, Sealed};
use super::{Capture, Counter, Place, log};
use crate::store::to_body;
use crate::{Error, Result, Services, random_secret};

/// The memory that packages may take while they wait.
const QUEUE_BYTES: u32 = 64 << 20;
/// What a package takes besides its texts.
const OVERHEAD_BYTES: usize = 4096;
const BATCH: usize = 256;
/// A commit costs as much as several packages, so a busy node waits this long for more.
const LINGER: Duration = Duration::from_millis(3);
const CACHED_DICTIONARIES: usize = 128;
/// How long an answer waits for its package.
const PATIENCE: Duration = Duration::from_secs(5);

pub(crate) struct Sealer {
    queue: mpsc::UnboundedSender<Job>,
    room: Arc<Semaphore>,
    failing: AtomicBool,
}

pub(crate) struct Job {
    capture: Capture,
    receipt: Receipt,
}

/// Counts a gap if it is dropped before its package is committed, whatever the cause.
struct Receipt {
    services: Services,
    owed: Option<Place>,
    waiting: Option<oneshot::Sender<()>>,
    room: Option<OwnedSemaphorePermit>,
}

impl Receipt {
    fn committed(mut self) {
        self.owed = None;
        self.waiting.take().map(|waiting| waiting.send(()));
    }
}

impl Drop for Receipt {
    fn drop(&mut self) {
        if let Some(place) = &self.owed {
            self.services.counters.add(place, Counter::Gap);
        }
    }
}

impl Sealer {
    pub fn new() -> (Self, mpsc::UnboundedReceiver<Job>) {
        let (queue, jobs) = mpsc::unbounded_channel();
        (
            Self {
                queue,
                room: Arc::new(Semaphore::new(QUEUE_BYTES as usize)),
                failing: AtomicBool::new(false),
            },
            jobs,
        )
    }

    pub(super) fn is_failing(&self) -> bool {
        self.failing.load(Ordering::Relaxed)
    }
}

impl Capture {
    fn place(&self) -> Place {
        (
            self.bundle.key().clone(),
            self.package.descriptor.registry_scope.clone(),
            self.bundle.version().clone(),
        )
    }

    fn weight(&self) -> u32 {
        let texts = self.package.content.as_ref().map_or(0, |content| {
            let retry = content.retry.as_ref().map_or(0, |it| it.request.len() + it.answer.len());
            content.request.len() + content.answer.len() + retry
        });
        u32::try_from(2 * texts + self.input_bytes + OVERHEAD_BYTES)
            .map_or(QUEUE_BYTES, |bytes| bytes.min(QUEUE_BYTES))
    }
}

impl Services {
    /// Whether the package was committed in time.
    pub(super) async fn seal_now(&self, capture: Capture) -> bool {
        let (waiting, done) = oneshot::channel();
        let job = self.job(capture, Some(waiting));
        let sealed = async {
            let room = self.sealer.room.clone().acquire_many_owned(job.capture.weight()).await;
            self.enqueue(job, room.ok());
            done.await.is_ok()
        };
        tokio::time::timeout(PATIENCE, sealed).await.unwrap_or_else(|_| {
            self.sealer.failing.store(true, Ordering::Relaxed);
            false
        })
    }

    /// For a package that nobody waits for.
    pub(crate) fn seal_later(&self, capture: Capture) {
        let room = self.sealer.room.clone().try_acquire_many_owned(capture.weight()).ok();
        self.enqueue(self.job(capture, None), room);
    }

    fn job(&self, capture: Capture, waiting: Option<oneshot::Sender<()>>) -> Job {
        let owed = Some(capture.place());
        Job { capture, receipt: Receipt { services: self.clone(), owed, waiting, room: None } }
    }

    fn enqueue(&self, mut job: Job, room: Option<OwnedSemaphorePermit>) {
        job.receipt.room = room;
        if job.receipt.room.is_some() {
            drop(self.sealer.queue.send(job));
        }
    }

    /// Runs until the node stops, and then seals what is still queued.
    pub(crate) async fn keep_sealing(self, mut jobs: mpsc::UnboundedReceiver<Job>) {
        let (mut dictionaries, mut busy_until) = (HashMap::new(), Instant::now());
        loop {
            let mut batch = Vec::new();
            tokio::select! {
                count = jobs.recv_many(&mut batch, BATCH) => if count == 0 { return },
                () = self.stopping.cancelled(), if !jobs.is_closed() => {
                    jobs.close();
                    continue;
                }
            }
            if (Instant::now() < busy_until || batch.len() > 1) && batch.len() < BATCH {
                tokio::time::sleep(LINGER).await;
                let room = BATCH - batch.len();
                batch.extend(std::iter::from_fn(|| jobs.try_recv().ok()).take(room));
            }
            let had_company = batch.len() > 1;
            let (captures, receipts): (Vec<_>, Vec<_>) =
                batch.into_iter().map(|job| (job.capture, job.receipt)).unzip();
            let result = self.commit_batch(captures, &mut dictionaries).await;
            if had_company {
                busy_until = Instant::now() + LINGER;
            }
            // Only a dictionary that is known to be stored may stay.
            if result.is_err() || dictionaries.len() > CACHED_DICTIONARIES {
                dictionaries.clear();
            }
            let was_failing = self.sealer.failing.swap(result.is_err(), Ordering::Relaxed);
            match result {
                Ok(()) => receipts.into_iter().for_each(Receipt::committed),
                Err(error) if !was_failing => error.log(),
                Err(_) => {}
            }
        }
    }

    async fn commit_batch(
        &self,
        captures: Vec<Capture>,
        dictionaries: &mut HashMap<Digest, Arc<Dictionary>>,
    ) -> Result<()> {
        let mut new = Vec::new();
        let (mut work, mut repeatable) = (Vec::new(), HashSet::new());
        for capture in captures {
            // Any other has an id that this node has just drawn.
            let package = &capture.package;
            if package.provenance == Provenance::Reported || package.replayed.is_some() {
                repeatable.insert(package.package_id.clone());
            }
            let bundle = &capture.bundle;
            let dictionary = dictionaries
                .entry(bundle.hash())
                .or_insert_with(|| new.push_mut(Arc::new(Dictionary::of(bundle))).clone())
                .clone();
            let hashes_only = self.settings.evidence.hashes_only.contains(bundle.key());
            work.push((capture, dictionary, hashes_only));
        }
        let encode_all = move || {
            let mut context = CCtx::create();
            work.into_iter().map(|one| encode(one, &mut context)).collect::<Result<Vec<_>>>()
        };
        let encoded = tokio::task::spawn_blocking(encode_all).await.map_err(Error::internal)??;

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
        let first = log::append(&mut tx, &self.log_key, &leaves).await?;
        let columns: Vec<_> = rows.iter().map(|sealed| &sealed.columns).collect();
        let erasures = self.overtaken(&mut tx, &columns).await?;
        let mut kept = Vec::new();
        for ((index, sealed), erasure) in (first..).zip(rows).zip(erasures) {
            match erasure {
                None => kept.push((index, sealed)),
                // It has its leaf, so the log accounts for the id that a caller is given.
                Some(erasure) => {
                    let leaf = Leaf::new(self.now(), erasure.of(vec![index.cast_unsigned()]));
                    log::append(&mut tx, &self.log_key, &[leaf]).await?;
                }
            }
        }
        store::insert(&mut tx, kept).await?;
        tx.commit().await
    }
}

fn encode(
    (capture, dictionary, hashes_only): (Capture, Arc<Dictionary>, bool),
    context: &mut CCtx<'_>,
) -> Result<(Leaf, Sealed)> {
    let Capture { mut package, bundle, .. } = capture;
    package.observe_minimum_action(&bundle);
    package.finish(bundle.decision_field(), hashes_only);
    let (payload, salt, columns) = (to_body(&package)?, random_secret::<16>(), package.columns());
    let fact = Fact::Package {
        package_id: columns.package_id.clone(),
        prompt_key: columns.prompt_key.clone(),
        request_key: columns.request_key.clone(),
        commitment: commitment(&salt, &payload),
    };
    let payload = dictionary.compress(context, &payload).map_err(Error::internal)?;
    Ok((
        Leaf::new(columns.captured_at, fact),
        Sealed { columns, salt, dictionary: dictionary.hash, payload },
    ))
}

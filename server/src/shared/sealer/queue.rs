//! The way to the sealer. A call gets its room here before it is made, so the queue never turns a
//! finished package away.

use std::sync::Arc;
use std::time::Duration;

use domain::Limits;
use tokio::sync::{mpsc, oneshot, watch};

use super::Sealer;
use super::capture::Capture;
use crate::platform::MemoryPart;
use crate::shared::counters::Counter;
use crate::store::ReleaseKey;

/// While finished packages of one size take such a fraction of the memory budget, new calls of that
/// size wait for their room.
const BACKLOG_FRACTION: usize = 8;
const LARGEST_SMALL: usize = 1 << 20;
/// What a package takes besides its texts.
const OVERHEAD_BYTES: usize = 4096;
/// How long the database may take before it counts as failing.
pub(super) const PATIENCE: Duration = Duration::from_secs(5);

/// For small packages, and for large ones.
type BySize<T> = [T; 2];

pub(crate) struct SealingQueue {
    /// Weak, so that a node that stops has sealed all once the last room is gone.
    entrances: BySize<mpsc::WeakUnboundedSender<SealingJob>>,
    state: watch::Sender<QueueState>,
    most_bytes: usize,
}

#[derive(Clone, Copy, Default)]
struct QueueState {
    backlog_bytes: BySize<usize>,
    failing: bool,
}

/// The right to queue one package of any size. An open call holds its package in memory anyway,
/// so its room keeps no other call waiting until the package is finished.
#[derive(Clone)]
pub(crate) struct Room(BySize<mpsc::UnboundedSender<SealingJob>>);

/// The sealer's end. Its own room keeps the queue open until the node stops.
pub(crate) struct SealingJobs {
    pub(super) incoming: mpsc::UnboundedReceiver<SealingJob>,
    pub(super) open: Option<Room>,
}

pub(super) struct SealingJob {
    pub capture: Capture,
    pub receipt: SealingTicket,
}

/// Notes a gap if it is dropped before its package is committed, whatever the cause.
pub(super) struct SealingTicket {
    sealer: Arc<Sealer>,
    owed: Option<(ReleaseKey, String)>,
    waiting: Option<oneshot::Sender<()>>,
    pub bytes: usize,
    _memory: Vec<MemoryPart>,
}

impl SealingTicket {
    pub fn committed(mut self) {
        self.owed = None;
        self.waiting.take().map(|waiting| waiting.send(()));
    }
}

impl Drop for SealingTicket {
    fn drop(&mut self) {
        if let Some((place, package_id)) = &self.owed {
            self.sealer.note_gap(place, package_id);
        }
        self.sealer
            .sealing
            .state
            .send_modify(|state| state.backlog_bytes[size_class(self.bytes)] -= self.bytes);
    }
}

fn size_class(bytes: usize) -> usize {
    usize::from(bytes > LARGEST_SMALL)
}

impl SealingQueue {
    pub fn new(limits: &Limits) -> (Arc<Self>, BySize<SealingJobs>) {
        let [(small, small_jobs), (large, large_jobs)] =
            [(); 2].map(|()| mpsc::unbounded_channel());
        let (entrances, most_bytes) =
            ([small.downgrade(), large.downgrade()], limits.memory_bytes / BACKLOG_FRACTION);
        let room = Room([small, large]);
        let jobs = [small_jobs, large_jobs]
            .map(|incoming| SealingJobs { incoming, open: Some(room.clone()) });
        (Arc::new(Self { entrances, state: watch::Sender::default(), most_bytes }), jobs)
    }

    pub(super) fn is_failing(&self) -> bool {
        self.state.borrow().failing
    }

    pub(super) fn set_failing(&self, failing: bool) {
        self.state.send_modify(|state| state.failing = failing);
    }

    /// Waits for as long as the database works. None if the queue is full and it does not.
    pub(crate) async fn room(&self, capture: &Capture) -> Option<Room> {
        let class = size_class(capture.weight());
        let has_room = |state: &QueueState| state.backlog_bytes[class] < self.most_bytes;
        self.once(|state| has_room(state) || state.failing).await.filter(has_room)?;
        let [small, large] = &self.entrances;
        Some(Room([small.upgrade()?, large.upgrade()?]))
    }

    async fn once(&self, condition: impl FnMut(&QueueState) -> bool) -> Option<QueueState> {
        self.state.subscribe().wait_for(condition).await.ok().map(|state| *state)
    }
}

impl Capture {
    pub(crate) fn place(&self) -> ReleaseKey {
        let scope = self.package.descriptor.registry_scope.clone();
        (self.bundle.key().clone(), scope, self.bundle.version().clone())
    }

    /// About the memory that it takes until it is stored.
    pub(crate) fn weight(&self) -> usize {
        let texts = self.package.content.as_ref().map_or(0, |content| {
            let retry = content.retry.as_ref().map_or(0, |it| it.request.len() + it.answer.len());
            content.request.len() + content.answer.len() + retry
        });
        2 * texts + self.input_bytes + OVERHEAD_BYTES
    }
}

impl Sealer {
    /// Whether the package was committed. Only a failing database ends the wait, not a long queue.
    pub(crate) async fn seal_now(self: &Arc<Self>, room: Room, capture: Capture) -> bool {
        let (waiting, done) = oneshot::channel();
        self.enqueue(room, capture, Some(waiting));
        let hopeless = async {
            tokio::time::sleep(PATIENCE).await;
            self.sealing.once(|state| state.failing).await
        };
        tokio::select! {
            biased;
            done = done => done.is_ok(),
            _ = hopeless => false,
        }
    }

    /// For a package that nobody waits for.
    pub(crate) fn seal_later(self: &Arc<Self>, room: Room, capture: Capture) {
        self.enqueue(room, capture, None);
    }

    fn enqueue(
        self: &Arc<Self>,
        Room(entrances): Room,
        mut capture: Capture,
        waiting: Option<oneshot::Sender<()>>,
    ) {
        let (owed, bytes) =
            ((capture.place(), capture.package.package_id.clone()), capture.weight());
        self.sealing.state.send_modify(|state| state.backlog_bytes[size_class(bytes)] += bytes);
        let memory =
            capture.memory.take().map(|memory| memory.hand_over(bytes)).unwrap_or_default();
        let receipt = SealingTicket {
            sealer: self.clone(),
            owed: Some(owed),
            waiting,
            bytes,
            _memory: memory,
        };
        drop(entrances[size_class(bytes)].send(SealingJob { capture, receipt }));
    }

    /// The line in the log outlives a node that dies before it can save the count.
    pub(crate) fn note_gap(&self, place: &ReleaseKey, package_id: &str) {
        let (key, scope, version) = place;
        tracing::warn!(%key, %scope, %version, package_id, "a package could not be sealed");
        self.counters.add(place, Counter::Gap);
    }
}

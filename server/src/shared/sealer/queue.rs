//! The way to the sealer. A call gets its room here before it is made, so the queue never turns a
//! finished package away.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{mpsc, oneshot, watch};

use super::Sealer;
use super::capture::Capture;
use crate::shared::counters::Counter;
use crate::store::ReleaseKey;

/// While finished packages take this much memory, new calls wait for their room.
const BACKLOG_BYTES: usize = 64 << 20;
/// What a package takes besides its texts.
const OVERHEAD_BYTES: usize = 4096;
/// How long the database may take before it counts as failing.
pub(super) const PATIENCE: Duration = Duration::from_secs(5);

pub(crate) struct SealingQueue {
    /// Weak, so that a node that stops has sealed all once the last room is gone.
    entrance: mpsc::WeakUnboundedSender<SealingJob>,
    state: watch::Sender<QueueState>,
}

#[derive(Clone, Copy, Default)]
struct QueueState {
    backlog_bytes: usize,
    failing: bool,
}

/// The right to queue one package of any size. An open call holds its package in memory anyway,
/// so its room keeps no other call waiting until the package is finished.
pub(crate) struct Room(mpsc::UnboundedSender<SealingJob>);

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
        self.sealer.sealing.state.send_modify(|state| state.backlog_bytes -= self.bytes);
    }
}

impl QueueState {
    fn has_room(self) -> bool {
        self.backlog_bytes < BACKLOG_BYTES
    }
}

impl SealingQueue {
    pub fn new() -> (Arc<Self>, SealingJobs) {
        let (entrance, incoming) = mpsc::unbounded_channel();
        let queue = Self { entrance: entrance.downgrade(), state: watch::Sender::default() };
        (Arc::new(queue), SealingJobs { incoming, open: Some(Room(entrance)) })
    }

    pub(super) fn is_failing(&self) -> bool {
        self.state.borrow().failing
    }

    pub(super) fn set_failing(&self, failing: bool) {
        self.state.send_modify(|state| state.failing = failing);
    }

    /// Waits for as long as the database works. None if the queue is full and it does not.
    pub(crate) async fn room(&self) -> Option<Room> {
        self.once(|state| state.has_room() || state.failing).await.filter(|it| it.has_room())?;
        self.entrance.upgrade().map(Room)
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

    fn weight(&self) -> usize {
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
        Room(entrance): Room,
        capture: Capture,
        waiting: Option<oneshot::Sender<()>>,
    ) {
        let (owed, bytes) =
            ((capture.place(), capture.package.package_id.clone()), capture.weight());
        self.sealing.state.send_modify(|state| state.backlog_bytes += bytes);
        let receipt = SealingTicket { sealer: self.clone(), owed: Some(owed), waiting, bytes };
        drop(entrance.send(SealingJob { capture, receipt }));
    }

    /// The line in the log outlives a node that dies before it can save the count.
    pub(crate) fn note_gap(&self, place: &ReleaseKey, package_id: &str) {
        let (key, scope, version) = place;
        tracing::warn!(%key, %scope, %version, package_id, "a package could not be sealed");
        self.counters.add(place, Counter::Gap);
    }
}

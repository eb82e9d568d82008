//! The memory budget. A request reserves room for its body before that is read, and trades it for
//! room to work in before anything is built. Each stage has a share of its own, so bodies that wait
//! can never keep all work from starting, and so have small requests, which wait behind no large one.

use std::future::ready;
use std::sync::Arc;
use std::time::Duration;

use axum::http::{Extensions, StatusCode};
use backon::{ConstantBuilder, Retryable as _};
use parking_lot::Mutex;
use tokio::runtime::{Handle, RuntimeFlavor};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::error::{Error, Result};

const PATIENCE: Duration = Duration::from_secs(2);
/// For each share. One that waits holds a connection and its buffers, so any more are refused at once.
const MOST_WAITING: usize = 64;
/// What a permit stands for.
const UNIT: usize = 1 << 10;
/// No more than a connection's own buffer.
const TINY_BODY: usize = 16 << 10;
const SMALL_BODY: usize = 512 << 10;
const SMALL_WORK: usize = 4 << 20;
/// What any call takes: two connections, and its own state.
const CALL_BYTES: usize = 48 << 10;
/// What those bytes have room for.
const SHORT_PROMPT: usize = 4 << 10;
/// A text is parsed, written for the provider, and held twice by its package.
const BYTES_A_BYTE: usize = 6;
/// Of nested objects, the costliest JSON, with their copies.
const BYTES_A_VALUE: usize = 1 << 10;
/// Work on more than this takes long enough to hold up the other requests of its thread.
const SLOW_WORK: usize = 16 << 20;

/// Free again once it is dropped.
pub(crate) type MemoryPart = OwnedSemaphorePermit;

pub(crate) struct MemoryBudget {
    bodies: SharesBySize,
    work: SharesBySize,
}

struct SharesBySize {
    small: MemoryShare,
    large: MemoryShare,
    largest_small: usize,
}

struct MemoryShare {
    free: Arc<Semaphore>,
    units: u32,
    places_to_wait: Semaphore,
}

/// One request's part of the budget, which is free again once the last clone is dropped.
#[derive(Clone)]
pub(crate) struct Reservation {
    budget: Arc<MemoryBudget>,
    parts: Arc<Mutex<Vec<MemoryPart>>>,
    /// True of the console and the admin API, whose small requests must get through whatever the load.
    pub is_urgent: bool,
}

impl MemoryBudget {
    pub fn new(bytes: usize) -> Self {
        let share = |parts: usize| MemoryShare::new(bytes / 32 * parts);
        // The rest is left for the sealer's work, the connections that wait, and the allocator.
        Self {
            bodies: SharesBySize { small: share(1), large: share(3), largest_small: SMALL_BODY },
            work: SharesBySize { small: share(6), large: share(12), largest_small: SMALL_WORK },
        }
    }

    /// It holds nothing yet.
    pub fn reservation(self: &Arc<Self>) -> Reservation {
        Reservation { budget: self.clone(), parts: Arc::default(), is_urgent: true }
    }

    /// For a job's batch. It joins no queue, so requests go first, and it asks for half a share at
    /// most, which it can get beside long calls.
    pub async fn for_job(&self, bytes: usize) -> Result<MemoryPart> {
        let bytes = bytes.min(self.work.large.units as usize * UNIT / 2);
        let pauses =
            ConstantBuilder::new().with_delay(Duration::from_millis(100)).with_max_times(100);
        (|| ready(self.work.take_now(bytes).ok_or_else(overloaded))).retry(pauses).await
    }

    pub fn reserved_bytes(&self) -> usize {
        let shares = [&self.bodies, &self.work].map(|stage| [&stage.small, &stage.large]);
        let taken = |share: &MemoryShare| share.units as usize - share.free.available_permits();
        shares.into_iter().flatten().map(taken).sum::<usize>() * UNIT
    }
}

impl MemoryShare {
    fn new(bytes: usize) -> Self {
        let units = u32::try_from(bytes / UNIT).unwrap_or(u32::MAX).max(1);
        Self {
            free: Arc::new(Semaphore::new(units as usize)),
            units,
            places_to_wait: Semaphore::new(MOST_WAITING),
        }
    }

    /// A request that is within the limits, and larger than the share, has all of it to itself.
    fn units_for(&self, bytes: usize) -> u32 {
        bytes.div_ceil(UNIT).min(self.units as usize) as u32
    }

    fn take_now(&self, bytes: usize) -> Option<MemoryPart> {
        self.free.clone().try_acquire_many_owned(self.units_for(bytes)).ok()
    }

    async fn take(&self, bytes: usize) -> Result<MemoryPart> {
        let _place = self.places_to_wait.try_acquire().map_err(|_| overloaded())?;
        let turn = self.free.clone().acquire_many_owned(self.units_for(bytes));
        tokio::time::timeout(PATIENCE, turn).await.ok().and_then(Result::ok).ok_or_else(overloaded)
    }
}

impl SharesBySize {
    fn share_for(&self, bytes: usize) -> &MemoryShare {
        if bytes <= self.largest_small { &self.small } else { &self.large }
    }

    /// A small request may use what the large ones leave.
    fn take_now(&self, bytes: usize) -> Option<MemoryPart> {
        self.share_for(bytes).take_now(bytes).or_else(|| self.large.take_now(bytes))
    }

    async fn take(&self, bytes: usize) -> Result<MemoryPart> {
        match self.take_now(bytes) {
            Some(permit) => Ok(permit),
            // Boxed, or every request would carry its size around.
            None => Box::pin(self.share_for(bytes).take(bytes)).await,
        }
    }
}

impl Reservation {
    /// The server puts one on every request.
    pub fn of(request: &Extensions) -> Result<Self> {
        let missing = || Error::internal(anyhow::anyhow!("a request has no reservation"));
        request.get().cloned().ok_or_else(missing)
    }

    /// Call this before so many bytes of the body are read.
    pub async fn for_body(&self, bytes: usize) -> Result<()> {
        let free = if self.is_urgent { SMALL_BODY } else { TINY_BODY };
        if bytes <= free || self.bytes() >= bytes {
            return Ok(());
        }
        let shares = &self.budget.bodies;
        // What has outgrown its permit must not wait for the very room that it holds.
        if bytes + self.bytes() > shares.large.units as usize * UNIT {
            self.parts.lock().clear();
        }
        shares.take(bytes).await.map(|part| *self.parts.lock() = vec![part])
    }

    /// Call this before a body of so many bytes and values is parsed.
    pub async fn for_work(&self, bytes: usize, values: usize) -> Result<()> {
        let bytes = CALL_BYTES + work_bytes(bytes, values);
        if self.is_urgent && bytes <= SMALL_WORK {
            return Ok(());
        }
        self.budget.work.take(bytes).await.map(|part| *self.parts.lock() = vec![part])
    }

    /// Call this before a prompt with so much text of its own is added to the request.
    pub async fn for_prompt(&self, bytes: usize) -> Result<()> {
        let (work, needed) = (&self.budget.work, work_bytes(bytes, 0));
        // It must not wait for the very room that it holds.
        let more = needed.min((work.large.units as usize * UNIT).saturating_sub(self.bytes()));
        if bytes <= SHORT_PROMPT || more == 0 {
            return Ok(());
        }
        work.take(more).await.map(|part| self.parts.lock().push(part))
    }

    /// Gives back all but what a call still holds, since a model may take minutes.
    pub fn keep(&self, bytes: usize) {
        let needed = (CALL_BYTES + bytes).next_multiple_of(UNIT);
        drop(self.hand_over(self.bytes().saturating_sub(needed)));
    }

    /// Takes up to so much out of it, for what may outlive the request.
    pub fn hand_over(&self, bytes: usize) -> Vec<MemoryPart> {
        let mut units = bytes.div_ceil(UNIT);
        let split = |part: &mut MemoryPart| {
            let taken = units.min(part.num_permits());
            units -= taken;
            part.split(taken)
        };
        self.parts.lock().iter_mut().rev().filter_map(split).collect()
    }

    /// Does the work here. If it is slow, the thread's other requests move to another first.
    pub fn work<T>(&self, work: impl FnOnce() -> T) -> T {
        let has_threads = || Handle::current().runtime_flavor() == RuntimeFlavor::MultiThread;
        if self.bytes() > SLOW_WORK && has_threads() {
            tokio::task::block_in_place(work)
        } else {
            work()
        }
    }

    fn bytes(&self) -> usize {
        self.parts.lock().iter().map(MemoryPart::num_permits).sum::<usize>() * UNIT
    }
}

/// About the most that work on JSON of so many bytes and values takes.
pub(crate) fn work_bytes(bytes: usize, values: usize) -> usize {
    bytes * BYTES_A_BYTE + values * BYTES_A_VALUE
}

fn overloaded() -> Error {
    let message = "this node has no memory free for the request; try again (limits.memory-bytes)";
    Error::new(StatusCode::SERVICE_UNAVAILABLE, "OVERLOADED", message).try_after(Duration::ZERO)
}

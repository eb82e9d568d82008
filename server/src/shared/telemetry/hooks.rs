//! The hook bus. Each handler has a thread and a bounded queue of its own, so it can be slow,
//! stuck or broken without anyone waiting for it.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, SyncSender, TryRecvError, sync_channel};
use std::time::{Duration, Instant};
use std::{io, thread};

use anyhow::anyhow;
use arc_swap::ArcSwap;
use prometheus_client::metrics::counter::Counter;
use tokio_util::task::TaskTracker;

use super::event::HookEvent;

/// How many events may wait for one handler. It misses those that come on top.
pub const QUEUE_LENGTH: usize = 16_384;

/// Handlers look at their queues this often. Nothing wakes them, which would cost a system call.
const PACE: Duration = Duration::from_millis(100);
const SHUTDOWN_PATIENCE: Duration = Duration::from_secs(5);
const QUIET_AFTER_FAILURE: Duration = Duration::from_mins(1);

/// Gets events in the order of their publication, and may block. After an error or a panic it
/// gets the next one. It is dropped when the node stops.
pub trait Handler: Send + 'static {
    fn handle(&mut self, event: &HookEvent) -> anyhow::Result<()>;

    /// Ends each batch of events.
    fn flush(&mut self) -> anyhow::Result<()> {
        Ok(())
    }
}

impl<F: FnMut(&HookEvent) -> anyhow::Result<()> + Send + 'static> Handler for F {
    fn handle(&mut self, event: &HookEvent) -> anyhow::Result<()> {
        self(event)
    }
}

/// What went wrong for one handler.
pub(super) struct Faults {
    pub dropped: Counter,
    pub failed: Counter,
}

#[derive(Clone)]
struct Subscription {
    name: &'static str,
    queue: SyncSender<Arc<HookEvent>>,
    dropped: Counter,
}

#[derive(Default)]
pub(super) struct Hooks {
    subscriptions: ArcSwap<Vec<Subscription>>,
    running: TaskTracker,
}

impl Hooks {
    pub fn subscribe(
        &self,
        name: &'static str,
        handler: impl Handler,
        Faults { dropped, failed }: Faults,
    ) -> io::Result<()> {
        let (queue, events) = sync_channel(QUEUE_LENGTH);
        let worker = Worker { name, handler, failed, last_logged: None };
        let running = self.running.token();
        thread::Builder::new().name(format!("hook-{name}")).spawn(move || {
            worker.run(&events);
            drop(running);
        })?;
        let added = Subscription { name, queue, dropped };
        self.subscriptions.rcu(|all| all.iter().chain([&added]).cloned().collect::<Vec<_>>());
        Ok(())
    }

    pub fn publish(&self, event: HookEvent) {
        let event = Arc::new(event);
        for Subscription { name, queue, dropped } in self.subscriptions.load().iter() {
            if queue.try_send(event.clone()).is_err() && dropped.inc() == 0 {
                tracing::warn!(handler = name, "a hook handler is behind, and misses events");
            }
        }
    }

    /// Lets the handlers finish their queues, but does not wait long for one that is stuck.
    pub async fn close(&self) {
        self.subscriptions.store(Arc::default());
        self.running.close();
        if tokio::time::timeout(SHUTDOWN_PATIENCE, self.running.wait()).await.is_err() {
            tracing::warn!(count = self.running.len(), "stopping without some hook handlers");
        }
    }
}

struct Worker<H> {
    name: &'static str,
    handler: H,
    failed: Counter,
    last_logged: Option<Instant>,
}

impl<H: Handler> Worker<H> {
    fn run(mut self, events: &Receiver<Arc<HookEvent>>) {
        loop {
            match events.try_recv() {
                Ok(first) => {
                    let waiting = [first].into_iter().chain(events.try_iter());
                    // Taken off the queue first, or steady traffic would stretch the batch.
                    for event in waiting.take(QUEUE_LENGTH).collect::<Vec<_>>() {
                        self.attempt(|handler| handler.handle(&event));
                    }
                    self.attempt(H::flush);
                }
                Err(TryRecvError::Empty) => {}
                Err(TryRecvError::Disconnected) => return,
            }
            thread::sleep(PACE);
        }
    }

    fn attempt(&mut self, work: impl FnOnce(&mut H) -> anyhow::Result<()>) {
        let outcome = catch_unwind(AssertUnwindSafe(|| work(&mut self.handler)));
        let Err(error) = outcome.unwrap_or_else(|_| Err(anyhow!("it panicked"))) else { return };
        let failures = self.failed.inc() + 1;
        if self.last_logged.is_none_or(|at| at.elapsed() >= QUIET_AFTER_FAILURE) {
            self.last_logged = Some(Instant::now());
            tracing::warn!(handler = self.name, failures, "a hook handler failed: {error:#}");
        }
    }
}

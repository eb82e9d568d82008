//! Sending what the outbox holds, as Standard Webhooks, and the log of that.

mod log;
mod sender;

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use tokio::task::AbortHandle;

use crate::platform::{Clock, Runner};
use crate::shared::Outbox;
use crate::store::Database;

pub struct Webhooks {
    pub(crate) database: Database,
    pub(crate) clock: Clock,
    pub(crate) runner: Runner,
    pub(crate) outbox: Arc<Outbox>,
    /// This node's running senders, by endpoint.
    pub(crate) senders: Mutex<HashMap<String, AbortHandle>>,
}

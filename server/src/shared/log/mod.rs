//! The signed log, and reading the packages that it vouches for.

mod opened;
mod packages;

use std::sync::Arc;

use domain::access::Principal;
use domain::evidence::{AccessKind, Fact, Leaf};
use schemars::JsonSchema;
use serde::Serialize;

use crate::platform::{Clock, MemoryBudget, Result, page_size, paged};
use crate::store::{Database, account_events, log};

pub(crate) use opened::Opened;
pub use packages::{LoggedAct, PackageRow, PackageView};
pub(crate) use packages::{logged_acts, summary};

pub struct SignedLog {
    pub(crate) database: Database,
    pub(crate) clock: Clock,
    pub(crate) memory: Arc<MemoryBudget>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct ChangePage {
    /// Newest first.
    pub changes: Vec<LoggedAct>,
    pub next: Option<i64>,
}

impl SignedLog {
    /// Puts in the log what the command line has done to accounts.
    pub(crate) async fn sign_account_events(&self) -> Result<()> {
        if !account_events::any_waiting(&mut self.database.read().await?).await? {
            return Ok(());
        }
        let mut tx = self.database.write(log::LOCK).await?;
        account_events::sign_waiting(&mut tx).await?;
        tx.commit().await
    }

    /// The latest changes of users, grants, tokens and keys before an index.
    pub async fn changes(&self, before: Option<i64>) -> Result<ChangePage> {
        self.sign_account_events().await?;
        let (mut tx, size) = (self.database.read().await?, page_size(None));
        let rows = log::changes(&mut tx, before.unwrap_or(i64::MAX), size + 1).await?;
        let (rows, next) = paged(rows, size, |(index, _)| *index);
        Ok(ChangePage { changes: logged_acts(rows), next })
    }
    pub(crate) async fn log_access(
        &self,
        by: &Principal,
        action: AccessKind,
        subject: String,
    ) -> Result<()> {
        let mut tx = self.database.write(log::LOCK).await?;
        let leaf = Leaf::new(
            self.clock.now(),
            Fact::Access { action, actor: by.user.to_string(), subject },
        );
        log::append(&mut tx, &[leaf]).await?;
        tx.commit().await
    }
}

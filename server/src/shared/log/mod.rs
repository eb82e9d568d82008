//! The signed log, and reading the packages that it vouches for.

mod opened;
mod packages;

use std::sync::Arc;

use domain::access::Principal;
use domain::evidence::{AccessKind, Fact, Leaf, LogKey};

use crate::platform::{Clock, Result};
use crate::store::{Database, log};

pub(crate) use opened::Opened;
pub use packages::{LoggedAct, PackageRow, PackageView};
pub(crate) use packages::{logged_acts, summary};

pub struct SignedLog {
    pub(crate) database: Database,
    pub(crate) clock: Clock,
    pub(crate) key: Arc<LogKey>,
}

impl SignedLog {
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
        log::append(&mut tx, &self.key, &[leaf]).await?;
        tx.commit().await
    }
}

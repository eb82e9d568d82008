//! A package for the server's own jobs, which is no person's read and so is not logged.

use std::sync::Arc;

use domain::evidence::Package;
use engine::input::count_values;

use super::SignedLog;
use crate::platform::{Error, MemoryPart, Result, work_bytes};
use crate::store::{self, Decoder, Prover, Tx};

/// No more packages are opened once work on them would take this much memory.
const OPEN_BYTES: usize = 16 << 20;

pub(crate) struct Opened {
    /// None if it is damaged.
    pub package: Option<Package>,
    /// Whether the signed log commits to it as it is stored.
    pub logged: bool,
    /// Its batch's part of the budget, to be kept while it is worked on.
    pub memory: Arc<MemoryPart>,
}

impl SignedLog {
    /// One for each index, in order, as far as there is room. None where the package is gone.
    pub(crate) async fn open_packages(
        &self,
        tx: &mut Tx,
        indexes: impl IntoIterator<Item = i64>,
    ) -> Result<Vec<Option<Opened>>> {
        let (mut decoder, mut all, mut bytes) = (Decoder::default(), Vec::new(), 0);
        let (mut prover, indexes) = (Prover::new(tx).await?, Vec::from_iter(indexes));
        let rows = store::packages::several(tx, &indexes, OPEN_BYTES).await?;
        prover.read_ahead(tx, &indexes[..rows.len()]).await?;
        for row in rows {
            let Some(row) = row else {
                all.push(None);
                continue;
            };
            let payload = row.payload(tx, &mut decoder).await?.unwrap_or_default();
            let logged = match prover.prove(tx, &row, &payload).await {
                Ok(proof) => proof.verified,
                // Not the database's fault: a row of the log was altered, and cannot be read.
                Err(error) if error.status == axum::http::StatusCode::INTERNAL_SERVER_ERROR => {
                    false
                }
                Err(error) => return Err(error),
            };
            bytes += work_bytes(payload.len(), count_values(payload.as_bytes()));
            all.push(Some((payload, logged)));
            if bytes >= OPEN_BYTES {
                break;
            }
        }
        let memory = Arc::new(self.memory.for_job(bytes).await?);
        let open = move |(payload, logged): (String, bool)| Opened {
            package: serde_json::from_str(&payload).ok(),
            logged,
            memory: memory.clone(),
        };
        let open_all = move || all.into_iter().map(|it| it.map(&open)).collect();
        tokio::task::spawn_blocking(open_all).await.map_err(Error::internal)
    }
}

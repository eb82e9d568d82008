//! A package for the server's own jobs, which is no person's read and so is not logged.

use domain::evidence::Package;
use engine::input::built_bytes;

use super::SignedLog;
use crate::platform::Result;
use crate::store::{self, Decoder, Prover, Tx};

/// No more packages are opened once they take this much memory.
const OPEN_BYTES: usize = 16 << 20;

pub(crate) struct Opened {
    /// None if it is damaged.
    pub package: Option<Package>,
    /// Whether the signed log commits to it as it is stored.
    pub logged: bool,
}

impl SignedLog {
    /// One for each index, in order, as far as there is room. None where the package is gone.
    pub(crate) async fn open_packages(
        &self,
        tx: &mut Tx,
        indexes: impl IntoIterator<Item = i64>,
    ) -> Result<Vec<Option<Opened>>> {
        let (mut decoder, mut all, mut bytes) = (Decoder::default(), Vec::new(), 0);
        let mut prover = Prover::new(tx).await?;
        for index in indexes {
            let Some(row) = store::packages::at(tx, index).await? else {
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
            let package: Option<Package> = serde_json::from_str(&payload).ok();
            let content = package.as_ref().and_then(|package| package.content.as_ref());
            bytes += payload.len() + content.map_or(0, |content| built_bytes(&content.input));
            all.push(Some(Opened { package, logged }));
            if bytes >= OPEN_BYTES {
                break;
            }
        }
        Ok(all)
    }
}

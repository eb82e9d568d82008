//! A package for the server's own jobs, which is no person's read and so is not logged.

use domain::evidence::Package;

use super::codec::Decoder;
use super::proof::Prover;
use super::store;
use crate::store::Tx;
use crate::{Result, Services};

pub(crate) struct Opened {
    /// None if it is damaged.
    pub package: Option<Package>,
    /// Whether the signed log commits to it as it is stored.
    pub logged: bool,
}

impl Services {
    /// One for each index. None where the package is gone.
    pub(crate) async fn open_packages(
        &self,
        tx: &mut Tx,
        indexes: impl IntoIterator<Item = i64>,
    ) -> Result<Vec<Option<Opened>>> {
        let (mut decoder, mut all) = (Decoder::default(), Vec::new());
        let mut prover = Prover::new(tx, &self.log_key).await?;
        for index in indexes {
            let Some(row) = store::at(tx, index).await? else {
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
            all.push(Some(Opened { package: serde_json::from_str(&payload).ok(), logged }));
        }
        Ok(all)
    }
}

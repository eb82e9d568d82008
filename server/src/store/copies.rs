//! Whose text has been copied out of a package into a case. The row outlives the package, so that
//! an erasure still finds the case after retention has deleted its source.

use domain::{Digest, Timestamp};

use super::database::Tx;
use super::holds::IS_HELD;
use super::query::{indexed, sql};
use crate::platform::Result;

/// From now on no suite takes a case of these packages. Returns their ids.
pub(crate) async fn mark_erased(
    tx: &mut Tx,
    user: Digest,
    up_to: Timestamp,
) -> Result<Vec<String>> {
    let mark = sql("UPDATE package_copies AS packages SET erased = TRUE
         WHERE user_key = $1 AND captured_at <= $2 AND NOT ");
    mark.with((indexed(user), up_to)).then(IS_HELD).then(" RETURNING package_id").column(tx).await
}

/// Forgets whose they were, once their cases are gone. Returns how many a hold still keeps.
pub(crate) async fn unlink_erased(tx: &mut Tx, user: Digest, up_to: Timestamp) -> Result<i64> {
    let unlink = sql(
        "UPDATE package_copies SET user_key = NULL, tenant_key = NULL WHERE user_key = $1 AND erased",
    );
    unlink.bind(indexed(user)).execute(tx).await?;
    let kept = sql("SELECT COUNT(*) FROM package_copies WHERE user_key = $1 AND captured_at <= $2");
    kept.with((indexed(user), up_to)).scalar(tx).await
}

pub(crate) async fn erased_packages(tx: &mut Tx) -> Result<Vec<String>> {
    sql("SELECT package_id FROM package_copies WHERE erased").column(tx).await
}

/// False if the package is gone.
pub async fn note_copy(tx: &mut Tx, id: &str) -> Result<bool> {
    let note = sql("INSERT INTO package_copies (package_id, request_key, prompt_key, captured_at, user_key, tenant_key)
             SELECT package_id, request_key, prompt_key, captured_at, user_key, tenant_key FROM packages
             WHERE package_id = $1 ON CONFLICT (package_id) DO UPDATE SET erased = FALSE");
    Ok(note.bind(id).execute(tx).await? > 0)
}

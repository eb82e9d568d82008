//! Postgres's named locks, which last until the transaction ends.

use domain::Digest;
use sqlx::{AssertSqlSafe, Executor as _, PgConnection};

use crate::platform::Result;

/// Of two seconds each, so that together they outlast a frozen holder's session.
const TURNS: usize = 15;
const LOCK_NOT_AVAILABLE: &str = "55P03";

/// Waits in short turns, so that a node that freezes drops out of the queue. Otherwise each of its
/// waiting transactions would get the lock, and keep it until Postgres ended that session too.
pub(super) async fn take(connection: &mut PgConnection, name: &str) -> Result<()> {
    let id = Digest::of(name).prefix().cast_signed();
    let at_once = sqlx::query_scalar("SELECT pg_try_advisory_xact_lock($1)").bind(id);
    if at_once.fetch_one(&mut *connection).await? {
        return Ok(());
    }
    let turn = format!(
        "SAVEPOINT turn; SET LOCAL lock_timeout = '2s'; SELECT pg_advisory_xact_lock({id});
         SET LOCAL lock_timeout = '30s'; RELEASE turn"
    );
    for _ in 1..TURNS {
        match connection.execute(AssertSqlSafe(turn.clone())).await {
            Err(sqlx::Error::Database(error))
                if error.code().as_deref() == Some(LOCK_NOT_AVAILABLE) =>
            {
                connection.execute("ROLLBACK TO turn; RELEASE turn").await?;
            }
            settled => return Ok(settled.map(drop)?),
        }
    }
    Ok(connection.execute(AssertSqlSafe(turn)).await.map(drop)?)
}

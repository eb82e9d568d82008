//! The erasures that are under way, and those that a late package must still meet.

use domain::evidence::{Columns, Deletion, Fact};
use domain::{Digest, ShortHash, Timestamp};

use super::database::Tx;
use super::holds::{self, IS_HELD};
use super::query::{indexed, parsed, sql};
use crate::platform::Result;

pub(crate) struct Erasure {
    pub actor: String,
    pub reason: String,
}

impl Erasure {
    pub fn of(&self, leaves: Vec<u64>) -> Fact {
        let (actor, reason) = (Some(self.actor.clone()), self.reason.clone());
        Fact::Deletion { of: leaves, cause: Deletion::Erasure, up_to: None, actor, reason }
    }
}

/// Whom an erasure is of, as packages name them and as scores do.
#[derive(Clone, Copy)]
pub struct ErasedUser {
    pub key: Digest,
    /// None for an erasure that is older than any score.
    pub requester: Option<ShortHash>,
}

pub async fn open_erasures(tx: &mut Tx) -> Result<Vec<(ErasedUser, Timestamp, Erasure)>> {
    type Row = (String, Option<String>, i64, String, String);
    let query = sql("SELECT user_key, requester, up_to, actor, reason FROM open_erasures");
    let rows = query.all(tx).await?;
    let read = |(key, requester, up_to, actor, reason): Row| {
        let user = ErasedUser {
            key: parsed(&tx.plain(&key)?)?,
            requester: requester.as_deref().map(parsed).transpose()?,
        };
        Ok((user, Timestamp::from_micros(up_to), Erasure { actor, reason }))
    };
    rows.into_iter().map(read).collect()
}

pub async fn open_erasure(
    tx: &mut Tx,
    ErasedUser { key: user, requester }: ErasedUser,
    erasure: &Erasure,
    now: Timestamp,
) -> Result<Timestamp> {
    let latest =
        sql("SELECT MAX(captured_at) FROM packages WHERE user_key = $1").bind(indexed(user));
    let (latest,): (Option<i64>,) = latest.one(tx).await?;
    let up_to = now.max(Timestamp::from_micros(latest.unwrap_or_default()));
    let notes = [
        sql("INSERT INTO erasures (user_mark, erased_at, actor, reason, requester) VALUES ($1, $2, $3, $4, $5)
                 ON CONFLICT (user_mark) DO UPDATE SET erased_at = $2, actor = $3, reason = $4, requester = $5")
        .bind(user_mark(tx, user)?),
        sql("INSERT INTO open_erasures (user_key, up_to, actor, reason, requester) VALUES ($1, $2, $3, $4, $5)
                 ON CONFLICT (user_key) DO UPDATE SET up_to = $2, actor = $3, reason = $4, requester = $5")
        .bind(indexed(user)),
    ];
    for note in notes {
        note.with((up_to, erasure.actor.as_str(), erasure.reason.as_str(), requester))
            .execute(tx)
            .await?;
    }
    Ok(up_to)
}

/// Unless something is left to do. Returns how many packages a hold keeps.
pub async fn close_erasure(
    tx: &mut Tx,
    user: Digest,
    up_to: Timestamp,
    kept_otherwise: i64,
) -> Result<i64> {
    let held = sql("SELECT COUNT(*) FROM packages WHERE user_key = $1 AND captured_at <= $2 AND ");
    let (held,): (i64,) = held.with((indexed(user), up_to)).then(IS_HELD).one(tx).await?;
    if held + kept_otherwise == 0 {
        // A hold may yet keep a package that is on its way.
        sql(
            "DELETE FROM open_erasures WHERE user_key = $1 AND up_to = $2
                 AND NOT EXISTS (SELECT 1 FROM holds WHERE holds.user_key = $1)
                 AND NOT EXISTS (SELECT 1 FROM packages WHERE user_key = $1 AND captured_at <= $2)",
        )
        .with((indexed(user), up_to))
        .execute(tx)
        .await?;
    }
    Ok(held)
}

/// For each package, the erasure that came after its request, unless a hold keeps it.
pub(crate) async fn overtaken(tx: &mut Tx, packages: &[&Columns]) -> Result<Vec<Option<Erasure>>> {
    let of_users = packages.iter().filter(|package| package.user_key.is_some());
    // Nearly always there is none, and then one query serves the whole batch.
    let any_since = match of_users.map(|package| package.captured_at).min() {
        None => false,
        Some(earliest) => {
            let query = sql("SELECT erased_at FROM erasures WHERE erased_at >= $1 LIMIT 1");
            query.bind(earliest).optional::<(i64,)>(tx).await?.is_some()
        }
    };
    let mut all = Vec::new();
    for package in packages {
        all.push(match package.user_key.filter(|_| any_since) {
            Some(user) => erasure_after(tx, user, package).await?,
            None => None,
        });
    }
    Ok(all)
}

async fn erasure_after(tx: &mut Tx, user: Digest, package: &Columns) -> Result<Option<Erasure>> {
    let query = sql("SELECT actor, reason FROM erasures WHERE user_mark = $1 AND erased_at >= $2");
    let found = query.with((user_mark(tx, user)?, package.captured_at)).optional(tx).await?;
    let Some((actor, reason)) = found else { return Ok(None) };
    Ok((!holds::would_hold(tx, package).await?).then_some(Erasure { actor, reason }))
}

pub async fn forget_erasures(tx: &mut Tx, before: Timestamp) -> Result<()> {
    sql("DELETE FROM erasures WHERE erased_at < $1").bind(before).run(tx).await
}

/// Keyed, so that the database alone cannot confirm a guess at who was erased.
fn user_mark(tx: &Tx, user: Digest) -> Result<Digest> {
    Ok(tx.keys()?.derive(&format!("erased-user {user}")))
}

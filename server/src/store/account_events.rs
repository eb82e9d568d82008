//! What has happened to each account, and its way into the signed log.

use domain::access::{AccountChange, AccountEvent};
use domain::evidence::{Fact, Leaf};
use domain::{Timestamp, UserName};

use super::database::Tx;
use super::log;
use super::query::{parsed, sql};
use crate::platform::Result;

type EventRow = (String, String, Option<String>, i64);

fn event((kind, detail, actor, at): EventRow) -> Result<AccountEvent> {
    Ok(AccountEvent { kind: parsed(&kind)?, detail, actor, at: Timestamp::from_micros(at) })
}

fn leaf(user: String, AccountEvent { kind, detail, actor, at }: AccountEvent, late: bool) -> Leaf {
    Leaf::new(at, Fact::Account { user, change: kind, detail, actor, late })
}

/// It takes the log's lock, so announce first. Without the keys, it is left for [`sign_waiting`].
pub async fn add(tx: &mut Tx, user: &UserName, event: AccountEvent) -> Result<()> {
    let signed = tx.keys().is_ok();
    sql("INSERT INTO account_events (user_name, kind, detail, actor, changed_at, signed)
         VALUES ($1, $2, $3, $4, $5, $6)")
    .with((
        user,
        event.kind.to_string(),
        event.detail.as_str(),
        event.actor.clone(),
        event.at,
        signed,
    ))
    .run(tx)
    .await?;
    if signed {
        sign_waiting(tx).await?;
        log::append(tx, &[leaf(user.to_string(), event, false)]).await?;
    }
    Ok(())
}

pub async fn any_waiting(tx: &mut Tx) -> Result<bool> {
    let query = sql("SELECT id FROM account_events WHERE NOT signed LIMIT 1");
    Ok(query.optional::<(i64,)>(tx).await?.is_some())
}

pub async fn sign_waiting(tx: &mut Tx) -> Result<()> {
    tx.lock(log::LOCK).await?;
    let take = sql("UPDATE account_events SET signed = TRUE WHERE NOT signed
         RETURNING changed_at, id, user_name, kind, detail, actor");
    let mut rows: Vec<(i64, i64, String, String, String, Option<String>)> = take.all(tx).await?;
    rows.sort();
    let mut leaves = Vec::new();
    for (at, _, user, kind, detail, actor) in rows {
        leaves.push(leaf(user, event((kind, detail, actor, at))?, true));
    }
    if !leaves.is_empty() {
        log::append(tx, &leaves).await?;
    }
    Ok(())
}

/// The latest, newest first, without those of its tokens.
pub async fn of_user(tx: &mut Tx, user: &UserName) -> Result<Vec<AccountEvent>> {
    let query = sql("SELECT kind, detail, actor, changed_at FROM account_events
         WHERE user_name = $1 AND kind NOT LIKE 'TOKEN%' ORDER BY id DESC LIMIT 100");
    query.bind(user).all(tx).await?.into_iter().map(event).collect()
}

/// What other people did to an account.
///
/// Follows the chain, or an account made by an account that one made would count as a stranger's.
pub async fn changes_to(
    tx: &mut Tx,
    user: &UserName,
    since: Timestamp,
) -> Result<Vec<AccountChange>> {
    let query = sql("WITH RECURSIVE recent AS (
            SELECT user_name, actor, changed_at FROM account_events WHERE changed_at >= $2 AND kind NOT LIKE 'TOKEN%'
        ), chain (actor, changed_at) AS (
            SELECT actor, changed_at FROM recent WHERE user_name = $1
            UNION
            SELECT recent.actor, recent.changed_at FROM recent JOIN chain ON recent.user_name = chain.actor
        )
        SELECT actor, changed_at FROM chain WHERE actor <> $1");
    let rows = query.with((user, since)).all(tx).await?;
    Ok(rows
        .into_iter()
        .map(|(actor, at)| AccountChange { actor, at: Timestamp::from_micros(at) })
        .collect())
}

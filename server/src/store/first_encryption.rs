//! The part of a migration that SQL cannot do: encrypting what was stored in the clear.
//!
//! Each batch is a transaction, and a value shows whether it is done. So a node that is killed
//! loses nothing, and nodes that start together share the work.

use super::database::{Database, Tx};
use super::query::{Argument, indexed, private, sql};
use super::{log, meta};
use crate::platform::{ENCRYPTED, Error, Result, is_encrypted};

/// The migration sets it, in a database that has been in use, to the last package that is done.
const UNFINISHED: &str = "encrypted-up-to";
const BATCH: usize = 200;

type SecretColumn = (&'static str, &'static str, fn(String) -> Argument);

const COLUMNS: [SecretColumn; 25] = [
    ("attempts", "answer", private),
    ("bundles", "body", private),
    ("deliveries", "body", private),
    ("drafts", "body", private),
    ("evaluation_cases", "body", private),
    ("evaluation_plans", "body", private),
    ("evaluations", "body", private),
    ("findings", "resource", indexed),
    ("history", "body", private),
    ("holds", "body", private),
    ("holds", "tenant_key", indexed),
    ("holds", "user_key", indexed),
    ("open_erasures", "user_key", indexed),
    ("package_copies", "tenant_key", indexed),
    ("package_copies", "user_key", indexed),
    ("policies", "body", private),
    ("proposals", "body", private),
    ("releases", "canary", private),
    ("releases", "decision", private),
    ("replays", "body", private),
    ("rollbacks", "body", private),
    ("rollouts", "body", private),
    ("scores", "body", private),
    ("suite_edits", "body", private),
    ("suites", "body", private),
];

impl Database {
    /// False until a server of a release that encrypts has finished its first start on it.
    pub async fn is_encrypted(&self) -> Result<bool> {
        let is_unfinished = meta::get(&mut self.read().await?, UNFINISHED).await?.is_some();
        // The table came with the migration that sets the mark.
        let probe =
            sql("SELECT node_id FROM nodes").column::<String>(&mut self.read().await?).await;
        Ok(!is_unfinished && probe.is_ok())
    }

    pub(crate) async fn finish_encrypting(&self) -> Result<()> {
        if meta::get(&mut self.read().await?, UNFINISHED).await?.is_none() {
            return Ok(());
        }
        tracing::info!("encrypting what is stored; a stop loses nothing");
        while self.encrypt_packages().await? {}
        self.encrypt_dictionaries().await?;
        for column in COLUMNS {
            while self.encrypt_column(column).await? {}
        }
        if let Err(error) = self.compact().await {
            let why = "old text may linger in the database's files until a start can rewrite them";
            Error::invalid(why).because(error).log();
            return Ok(());
        }
        let mut tx = self.write(log::LOCK).await?;
        meta::remove(&mut tx, UNFINISHED).await?;
        tx.commit().await
    }

    /// False once none is left.
    async fn encrypt_packages(&self) -> Result<bool> {
        type Text = Option<String>;
        let mut tx = self.write(log::LOCK).await?;
        let Some(done) = meta::get(&mut tx, UNFINISHED).await? else { return Ok(false) };
        let next = sql("SELECT leaf_index FROM packages WHERE leaf_index > $1 ORDER BY 1 LIMIT $2");
        let next = next.with((done.parse::<i64>().map_err(Error::internal)?, BATCH));
        let next: Vec<i64> = next.column(&mut tx).await?;
        let Some(last) = next.last() else { return Ok(false) };
        // One at a time, since one may take many megabytes.
        for &index in &next {
            let row = sql("SELECT payload, correlation_key, user_key, tenant_key, decision
                 FROM packages WHERE leaf_index = $1");
            let (payload, correlation, user, tenant, decision): (Vec<u8>, Text, Text, Text, Text) =
                row.bind(index).one(&mut tx).await?;
            if is_encrypted(&payload) {
                continue;
            }
            sql("UPDATE packages SET payload = $2, correlation_key = $3, user_key = $4,
                     tenant_key = $5, decision = $6 WHERE leaf_index = $1")
            .with((index, tx.keys()?.encrypt(&payload)?))
            .with((indexed(correlation), indexed(user), indexed(tenant), indexed(decision)))
            .run(&mut tx)
            .await?;
        }
        meta::set(&mut tx, UNFINISHED, &last.to_string()).await?;
        tx.commit().await.map(|()| true)
    }

    async fn encrypt_dictionaries(&self) -> Result<()> {
        let mut tx = self.write(log::LOCK).await?;
        let all: Vec<(String, Vec<u8>)> =
            sql("SELECT hash, body FROM dictionaries").all(&mut tx).await?;
        for (hash, body) in all.into_iter().filter(|(_, body)| !is_encrypted(body)) {
            let update = sql("UPDATE dictionaries SET body = $2 WHERE hash = $1");
            update.with((hash, tx.keys()?.encrypt(&body)?)).run(&mut tx).await?;
        }
        tx.commit().await
    }

    /// False if none was left. A row may move meanwhile, and the next pass then finds it.
    async fn encrypt_column(&self, (table, column, encrypt): SecretColumn) -> Result<bool> {
        let mut tx = self.read().await?;
        let (address, at) = row_address(&tx);
        let in_the_clear = |what: &'static str| {
            let rows = sql("SELECT ").then(what).then(" FROM ").then(table).then(" WHERE ");
            rows.then(column).push(" NOT LIKE", format!("{ENCRYPTED}%"))
        };
        let rows: Vec<String> = in_the_clear(address).column(&mut tx).await?;
        drop(tx);
        for batch in rows.chunks(BATCH) {
            let mut tx = self.write(log::LOCK).await?;
            for row in batch {
                let value = in_the_clear(column).then(" AND ").then(at).bind(row.as_str());
                let Some((value,)) = value.optional(&mut tx).await? else { continue };
                let update = sql("UPDATE ").then(table).then(" SET ").then(column);
                let update = update.push(" =", encrypt(value)).then(" WHERE ").then(at);
                update.bind(row.as_str()).run(&mut tx).await?;
            }
            tx.commit().await?;
        }
        Ok(!rows.is_empty())
    }
}

/// How to select where a row is, whatever its table's key, and how to find it there as `$2`.
fn row_address(tx: &Tx) -> (&'static str, &'static str) {
    match tx.is_postgres() {
        true => ("CAST(ctid AS TEXT)", "ctid = CAST($2 AS tid)"),
        false => ("CAST(rowid AS TEXT)", "rowid = CAST($2 AS INTEGER)"),
    }
}

//! Text that packages share. Each package counts as one use of each of its passages, and the last
//! to be deleted takes the text with it. All who write here hold the log's lock.

use std::collections::{BTreeSet, HashMap};

use domain::Digest;

use super::database::Tx;
use super::query::sql;
use crate::platform::Result;

/// How many go in one statement.
const LISTED: usize = 256;

/// As it is stored.
pub(crate) struct StoredPassage {
    /// Keyed, so that no guess at the text can be tested.
    pub hash: String,
    pub body: Vec<u8>,
}

impl StoredPassage {
    pub fn hash_of(secret: Digest, text: &str) -> String {
        format!("{:.32}", Digest::of_joined(&[&secret.to_string(), text]))
    }
}

/// Stores those that are new. Returns the list for the package's row.
pub(super) async fn add_uses(tx: &mut Tx, passages: Vec<StoredPassage>) -> Result<String> {
    if passages.is_empty() {
        return Ok(String::new());
    }
    let mut ids = HashMap::<String, i64>::new();
    let distinct: BTreeSet<&str> = passages.iter().map(|it| it.hash.as_str()).collect();
    for some in Vec::from_iter(distinct).chunks(LISTED) {
        let update =
            sql("UPDATE passages SET uses = uses + 1 WHERE hash IN").list(some.iter().copied());
        ids.extend(update.then(" RETURNING hash, id").all::<(String, i64)>(tx).await?);
    }

    let mut last: i64 = sql("SELECT COALESCE(MAX(id), 0) FROM passages").scalar(tx).await?;
    let (mut list, mut rows, mut texts, mut bytes) = (Vec::new(), Vec::new(), Vec::new(), 0);
    for StoredPassage { hash, body } in passages {
        let id = ids.entry(hash).or_insert_with_key(|hash| {
            (last, bytes) = (last + 1, bytes + body.len());
            rows.push([last.into(), hash.as_str().into(), 1_i64.into()]);
            texts.push([last.into(), body.into()]);
            last
        });
        list.push(id.to_string());
    }
    sql("INSERT INTO passages (id, hash, uses)").insert(tx, rows).await?;
    sql("INSERT INTO passage_texts (id, body)").insert(tx, texts).await?;
    sql("UPDATE passage_total SET bytes = bytes + $1").bind(bytes).run(tx).await?;
    Ok(list.join(" "))
}

/// For a package that has been deleted.
pub(super) async fn remove_uses(tx: &mut Tx, list: &str) -> Result<()> {
    for some in distinct_ids(list).chunks(LISTED) {
        sql("UPDATE passages SET uses = uses - 1 WHERE id IN")
            .list(some.iter().copied())
            .run(tx)
            .await?;
        let unused =
            sql("DELETE FROM passages WHERE uses <= 0 AND id IN").list(some.iter().copied());
        let unused: Vec<i64> = unused.then(" RETURNING id").column(tx).await?;
        if !unused.is_empty() {
            let texts = sql("DELETE FROM passage_texts WHERE id IN").list(unused);
            let sizes: Vec<i64> =
                texts.then(" RETURNING CAST(LENGTH(body) AS BIGINT)").column(tx).await?;
            sql("UPDATE passage_total SET bytes = bytes - $1")
                .bind(sizes.iter().sum::<i64>())
                .run(tx)
                .await?;
        }
    }
    Ok(())
}

/// The stored bodies, by id. One that is gone is left out.
pub(super) async fn bodies(tx: &mut Tx, list: &str) -> Result<HashMap<i64, Vec<u8>>> {
    let mut all = HashMap::new();
    for some in distinct_ids(list).chunks(LISTED) {
        let query =
            sql("SELECT id, body FROM passage_texts WHERE id IN").list(some.iter().copied());
        all.extend(query.all::<(i64, Vec<u8>)>(tx).await?);
    }
    Ok(all)
}

pub(super) fn ids(list: &str) -> impl Iterator<Item = i64> {
    list.split_whitespace().filter_map(|id| id.parse().ok())
}

fn distinct_ids(list: &str) -> Vec<i64> {
    ids(list).collect::<BTreeSet<_>>().into_iter().collect()
}

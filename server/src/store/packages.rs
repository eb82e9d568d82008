//! The table of packages.

use std::collections::{BTreeSet, HashMap};

use domain::access::Reach;
use domain::evidence::{Columns, Package, Stage, search_key};
use domain::{Digest, PromptKey, Scope, Timestamp, Version};
use engine::input::blank_as_none;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::codec::Decoder;
use super::database::Tx;
use super::holds::IS_HELD;
use super::passages::{self, StoredPassage};
use super::query::{Statement, indexed, parsed, row, sql};
use crate::platform::Result;

row! {
    pub(crate) struct StoredPackage {
        pub leaf_index: i64,
        pub package_id: String,
        pub request_key: String,
        pub prompt_key: String, pub scope: String,
        version: String,
        stage: String,
        captured_at: i64,
        correlation_key: Option<String>,
        user_key: Option<String>,
        tenant_key: Option<String>,
        decision: Option<String>,
        latency_ms: Option<i64>,
        input_tokens: Option<i64>,
        output_tokens: Option<i64>,
        pub salt: String,
        dictionary: String,
        passages: String,
        payload: Vec<u8>,
    }
}

impl StoredPackage {
    pub fn columns(&self, tx: &Tx) -> Result<Columns> {
        let digest = |column: &Option<String>| {
            tx.plain_or_null(column.as_ref())?.as_deref().map(parsed).transpose()
        };
        Ok(Columns {
            package_id: self.package_id.clone(),
            request_key: self.request_key.clone(),
            prompt_key: parsed(&self.prompt_key)?,
            scope: parsed(&self.scope)?,
            version: parsed(&self.version)?,
            stage: parsed(&self.stage)?,
            captured_at: Timestamp::from_micros(self.captured_at),
            correlation_key: digest(&self.correlation_key)?,
            user_key: digest(&self.user_key)?,
            tenant_key: digest(&self.tenant_key)?,
            decision: tx.plain_or_null(self.decision.as_ref())?,
            latency_ms: self.latency_ms,
            input_tokens: self.input_tokens,
            output_tokens: self.output_tokens,
        })
    }

    /// None if it is damaged.
    pub async fn payload(&self, tx: &mut Tx, decoder: &mut Decoder) -> Result<Option<String>> {
        decoder.decode(tx, (&self.dictionary, &self.passages), &self.payload).await
    }

    pub async fn package(&self, tx: &mut Tx, decoder: &mut Decoder) -> Result<Option<Package>> {
        Ok(self.payload(tx, decoder).await?.and_then(|payload| serde_json::from_str(&payload).ok()))
    }
}

/// A package as it is stored.
pub(crate) struct Sealed {
    pub columns: Columns,
    pub salt: String,
    pub dictionary: Digest,
    pub passages: Vec<StoredPassage>,
    pub payload: Vec<u8>,
}

impl Sealed {
    /// The most that storing it writes.
    pub fn bytes(&self) -> usize {
        self.payload.len() + self.passages.iter().map(|it| it.body.len()).sum::<usize>()
    }
}

/// Each with the index of its leaf.
pub(crate) async fn insert(tx: &mut Tx, packages: Vec<(i64, Sealed)>) -> Result<()> {
    let mut rows = Vec::new();
    for (leaf_index, Sealed { columns, salt, dictionary, passages, payload }) in packages {
        rows.push([
            leaf_index.into(),
            columns.package_id.into(),
            columns.request_key.into(),
            (&columns.prompt_key).into(),
            (&columns.scope).into(),
            (&columns.version).into(),
            columns.stage.to_string().into(),
            columns.captured_at.into(),
            indexed(columns.correlation_key),
            indexed(columns.user_key),
            indexed(columns.tenant_key),
            indexed(columns.decision),
            columns.latency_ms.into(),
            columns.input_tokens.into(),
            columns.output_tokens.into(),
            salt.into(),
            dictionary.into(),
            passages::add_uses(tx, passages).await?.into(),
            payload.into(),
        ]);
    }
    sql("INSERT INTO packages (leaf_index, package_id, request_key, prompt_key, scope, version,
             stage, captured_at, correlation_key, user_key, tenant_key, decision, latency_ms,
             input_tokens, output_tokens, salt, dictionary, passages, payload)")
    .insert(tx, rows)
    .await
}

pub(crate) async fn get(tx: &mut Tx, package_id: &str) -> Result<Option<StoredPackage>> {
    sql("SELECT * FROM packages WHERE package_id = $1").bind(package_id).optional(tx).await
}

pub(crate) async fn at(tx: &mut Tx, leaf_index: i64) -> Result<Option<StoredPackage>> {
    sql("SELECT * FROM packages WHERE leaf_index = $1").bind(leaf_index).optional(tx).await
}

/// Those of the first indexes that are stored in so many bytes, but at least one. A row is None if its package is gone.
pub(crate) async fn several(
    tx: &mut Tx,
    indexes: &[i64],
    bytes: usize,
) -> Result<Vec<Option<StoredPackage>>> {
    let sizes =
        sql("SELECT leaf_index, CAST(LENGTH(payload) AS BIGINT) FROM packages WHERE leaf_index IN");
    let sizes: HashMap<i64, i64> =
        sizes.list(indexes.iter().copied()).all(tx).await?.into_iter().collect();
    let mut room = bytes as i64;
    let has_room = |index: &&i64| {
        let left = room;
        room -= sizes.get(index).unwrap_or(&0);
        left > 0
    };
    let indexes: Vec<i64> = indexes.iter().take_while(has_room).copied().collect();
    let rows = sql("SELECT * FROM packages WHERE leaf_index IN").list(indexes.iter().copied());
    let rows = rows.all::<StoredPackage>(tx).await?.into_iter();
    let mut rows: HashMap<i64, StoredPackage> = rows.map(|row| (row.leaf_index, row)).collect();
    Ok(indexes.iter().map(|index| rows.remove(index)).collect())
}

/// The log indexes of a version's answers to a request.
pub(crate) async fn answers_of(
    tx: &mut Tx,
    request_key: &str,
    version: &Version,
) -> Result<Vec<i64>> {
    let query = sql("SELECT leaf_index FROM packages WHERE request_key = $1 AND version = $2");
    query.with((request_key, version)).column(tx).await
}

/// Newest first. `request` has been reduced to a request key if it was a request id.
pub(crate) async fn search(
    tx: &mut Tx,
    asked: &PackageQuery,
    request: Option<&str>,
    reach: &Reach,
    count: usize,
) -> Result<Vec<StoredPackage>> {
    let query = matching(sql("SELECT * FROM packages WHERE TRUE"), asked, request);
    query.within(reach).push(" ORDER BY leaf_index DESC LIMIT", count).all(tx).await
}

/// Of all that [`search`] would page through.
pub(crate) async fn ids(
    tx: &mut Tx,
    asked: &PackageQuery,
    request: Option<&str>,
) -> Result<BTreeSet<String>> {
    let query = matching(sql("SELECT package_id FROM packages WHERE TRUE"), asked, request);
    Ok(query.all(tx).await?.into_iter().map(|(id,)| id).collect())
}

fn matching(query: Statement, asked: &PackageQuery, request: Option<&str>) -> Statement {
    matching_request(query, request)
        .and("prompt_key =", asked.prompt_key.as_ref())
        .and("scope =", asked.registry_scope.as_ref())
        .and("version =", asked.prompt_version.as_ref())
        .and("stage =", asked.stage.map(|stage| stage.to_string()))
        .and("user_key =", asked.user_id.as_deref().map(search_key).map(indexed))
        .and("tenant_key =", asked.tenant_id.as_deref().map(search_key).map(indexed))
        .and("captured_at >=", asked.from)
        .and("captured_at <=", asked.to)
        .and("leaf_index <", asked.before)
}

/// The requests that a request key, a package id or a correlation id names.
pub(crate) async fn request_keys(tx: &mut Tx, request: &str) -> Result<Vec<String>> {
    let query = matching_request(
        sql("SELECT DISTINCT request_key FROM packages WHERE TRUE"),
        Some(request),
    );
    query.column(tx).await
}

fn matching_request(query: Statement, request: Option<&str>) -> Statement {
    let Some(request) = request else { return query };
    let query = query.push(" AND (request_key =", request).push(" OR package_id =", request);
    query.push(" OR correlation_key =", indexed(search_key(request))).then(")")
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct PackageQuery {
    /// A request id, a correlation id or a package id.
    #[serde(alias = "requestId")]
    pub request: Option<String>,
    pub user_id: Option<String>,
    pub tenant_id: Option<String>,
    pub prompt_key: Option<PromptKey>,
    pub registry_scope: Option<Scope>,
    pub prompt_version: Option<Version>,
    #[serde(deserialize_with = "blank_as_none")]
    pub stage: Option<Stage>,
    pub from: Option<Timestamp>,
    pub to: Option<Timestamp>,
    /// The `next` of the page before.
    pub before: Option<i64>,
    pub size: Option<usize>,
}

impl PackageQuery {
    /// Whether it filters by a field that the log's leaves lack, so that packages must be searched.
    pub fn is_narrow(&self) -> bool {
        let by_id = self.user_id.is_some() || self.tenant_id.is_some();
        by_id
            || self.registry_scope.is_some()
            || self.prompt_version.is_some()
            || self.stage.is_some()
    }
}

pub async fn count_and_bytes(tx: &mut Tx) -> Result<(i64, i64)> {
    let totals = sql("SELECT CAST(COALESCE(SUM(packages), 0) AS BIGINT),
             CAST(COALESCE(SUM(bytes), 0) AS BIGINT) + (SELECT bytes FROM passage_total)
             FROM package_counts WHERE prompt_key = ''");
    totals.one(tx).await
}

/// Small enough that sealing never waits long for the log.
const BATCH: usize = 500;

/// Which packages a deletion takes, unless a hold keeps them.
#[derive(Clone, Copy)]
pub enum Deletable {
    All,
    Clean,
    OfUser(Digest),
}

/// Deletes a batch of those up to a time, and returns their log indexes.
pub async fn delete_some(tx: &mut Tx, which: Deletable, up_to: Timestamp) -> Result<Vec<u64>> {
    let delete =
        sql("DELETE FROM packages WHERE leaf_index IN (SELECT leaf_index FROM packages WHERE");
    let delete = match which {
        Deletable::All => delete,
        Deletable::Clean => delete.then(" clean AND"),
        Deletable::OfUser(user) => delete.push(" user_key =", indexed(user)).then(" AND"),
    };
    let delete = delete.push(" captured_at <=", up_to).then(" AND NOT ").then(IS_HELD);
    let delete = delete.push(" LIMIT", BATCH).then(") RETURNING leaf_index, passages");
    let deleted: Vec<(i64, String)> = delete.all(tx).await?;
    for (_, list) in &deleted {
        passages::remove_uses(tx, list).await?;
    }
    if deleted.is_empty() {
        sql("DELETE FROM package_counts WHERE packages = 0").execute(tx).await?;
    }
    Ok(deleted.into_iter().map(|(index, _)| index.cast_unsigned()).collect())
}

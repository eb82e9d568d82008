//! The table of packages.

use domain::Timestamp;
use domain::evidence::{Columns, Package, search_key};
use sqlx::FromRow;

use super::PackageQuery;
use super::codec::Decoder;
use crate::Result;
use crate::store::{Query, Tx, parsed, sql};

#[derive(FromRow)]
pub(super) struct Row {
    pub leaf_index: i64,
    pub package_id: String,
    pub request_key: String,
    prompt_key: String,
    scope: String,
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
    payload: Vec<u8>,
}

impl Row {
    pub fn columns(&self) -> Result<Columns> {
        let digest = |column: &Option<String>| column.as_deref().map(parsed).transpose();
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
            decision: self.decision.clone(),
            latency_ms: self.latency_ms,
            input_tokens: self.input_tokens,
            output_tokens: self.output_tokens,
        })
    }

    /// None if it is damaged.
    pub async fn payload(&self, tx: &mut Tx, decoder: &mut Decoder) -> Result<Option<String>> {
        decoder.decode(tx, &self.dictionary, &self.payload).await
    }

    pub async fn package(&self, tx: &mut Tx, decoder: &mut Decoder) -> Result<Option<Package>> {
        Ok(self.payload(tx, decoder).await?.and_then(|payload| serde_json::from_str(&payload).ok()))
    }
}

/// A package as it is stored.
pub(super) struct Sealed {
    pub columns: Columns,
    pub salt: String,
    pub dictionary: domain::Digest,
    pub payload: Vec<u8>,
}

pub(super) async fn insert(tx: &mut Tx, leaf_index: i64, sealed: Sealed) -> Result<()> {
    let Sealed { columns, salt, dictionary, payload } = sealed;
    sql("INSERT INTO packages (leaf_index, package_id, request_key, prompt_key, scope, version,
             stage, captured_at, correlation_key, user_key, tenant_key, decision, latency_ms,
             input_tokens, output_tokens, salt, dictionary, payload)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18)")
    .bind(leaf_index)
    .bind(columns.package_id)
    .bind(columns.request_key)
    .bind(&columns.prompt_key)
    .bind(&columns.scope)
    .bind(&columns.version)
    .bind(columns.stage.to_string())
    .bind(columns.captured_at)
    .bind(columns.correlation_key)
    .bind(columns.user_key)
    .bind(columns.tenant_key)
    .bind(columns.decision)
    .bind(columns.latency_ms)
    .bind(columns.input_tokens)
    .bind(columns.output_tokens)
    .bind(salt)
    .bind(dictionary)
    .bind(payload)
    .execute(tx)
    .await
    .map(drop)
}

pub(super) async fn get(tx: &mut Tx, package_id: &str) -> Result<Option<Row>> {
    sql("SELECT * FROM packages WHERE package_id = $1").bind(package_id).optional(tx).await
}

pub(super) async fn at(tx: &mut Tx, leaf_index: i64) -> Result<Option<Row>> {
    sql("SELECT * FROM packages WHERE leaf_index = $1").bind(leaf_index).optional(tx).await
}

/// Newest first. `request` has been reduced to a request key if it was a request id.
pub(super) async fn search(
    tx: &mut Tx,
    asked: &PackageQuery,
    request: Option<&str>,
    count: usize,
) -> Result<Vec<Row>> {
    matching_request(sql("SELECT * FROM packages WHERE TRUE"), request)
        .and("prompt_key =", asked.prompt_key.as_ref())
        .and("scope =", asked.registry_scope.as_ref())
        .and("version =", asked.prompt_version.as_ref())
        .and("stage =", asked.stage.map(|stage| stage.to_string()))
        .and("user_key =", asked.user_id.as_deref().map(search_key))
        .and("tenant_key =", asked.tenant_id.as_deref().map(search_key))
        .and("captured_at >=", asked.from)
        .and("captured_at <=", asked.to)
        .and("leaf_index <", asked.before)
        .push(" ORDER BY leaf_index DESC LIMIT", count)
        .all(tx)
        .await
}

/// The requests that a request key, a package id or a correlation id names.
pub(super) async fn request_keys(tx: &mut Tx, request: &str) -> Result<Vec<String>> {
    let query = matching_request(
        sql("SELECT DISTINCT request_key FROM packages WHERE TRUE"),
        Some(request),
    );
    Ok(query.all(tx).await?.into_iter().map(|(key,)| key).collect())
}

fn matching_request(query: Query, request: Option<&str>) -> Query {
    let Some(request) = request else { return query };
    let query = query.push(" AND (request_key =", request).push(" OR package_id =", request);
    query.push(" OR correlation_key =", search_key(request)).then(")")
}

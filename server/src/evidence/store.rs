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

/// Each with the index of its leaf.
pub(super) async fn insert(tx: &mut Tx, packages: Vec<(i64, Sealed)>) -> Result<()> {
    let row = |(leaf_index, Sealed { columns, salt, dictionary, payload }): (i64, Sealed)| {
        [
            leaf_index.into(),
            columns.package_id.into(),
            columns.request_key.into(),
            (&columns.prompt_key).into(),
            (&columns.scope).into(),
            (&columns.version).into(),
            columns.stage.to_string().into(),
            columns.captured_at.into(),
            columns.correlation_key.into(),
            columns.user_key.into(),
            columns.tenant_key.into(),
            columns.decision.into(),
            columns.latency_ms.into(),
            columns.input_tokens.into(),
            columns.output_tokens.into(),
            salt.into(),
            dictionary.into(),
            payload.into(),
        ]
    };
    sql("INSERT INTO packages (leaf_index, package_id, request_key, prompt_key, scope, version,
             stage, captured_at, correlation_key, user_key, tenant_key, decision, latency_ms,
             input_tokens, output_tokens, salt, dictionary, payload)")
    .insert(tx, packages.into_iter().map(row).collect())
    .await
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

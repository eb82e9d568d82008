//! Legal holds, and which packages they keep.

use domain::evidence::{Columns, Fact, Leaf, search_key};
use domain::release::Reason;
use domain::{PromptKey, ShortHash, Timestamp};
use engine::input::blank_as_none;
use engine::prepare::Event;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::database::Tx;
use super::query::{indexed, sql, to_private_body};
use crate::platform::{Error, Result};

/// True of a row of `packages` that some hold keeps. One on a package keeps its whole request.
pub(super) const IS_HELD: &str = "EXISTS (SELECT 1 FROM holds
    WHERE (holds.package_id IS NULL OR holds.request_key = packages.request_key)
      AND (holds.prompt_key IS NULL OR holds.prompt_key = packages.prompt_key)
      AND (holds.user_key IS NULL OR holds.user_key = packages.user_key)
      AND (holds.tenant_key IS NULL OR holds.tenant_key = packages.tenant_key))";

/// Keeps the packages, present and future, that match all that is given.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct HoldRequest {
    #[serde(default, deserialize_with = "blank_as_none")]
    pub package_id: Option<String>,
    #[serde(default, deserialize_with = "blank_as_none")]
    pub prompt_key: Option<PromptKey>,
    #[serde(default, deserialize_with = "blank_as_none")]
    pub user_id: Option<String>,
    #[serde(default, deserialize_with = "blank_as_none")]
    pub tenant_id: Option<String>,
    pub reason: Reason,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Hold {
    pub hold_id: String,
    pub terms: HoldRequest,
    pub actor: String,
    pub placed_at: Timestamp,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct HoldInForce {
    #[serde(flatten)]
    pub hold: Hold,
    /// How many it keeps now. None at all may mean a misspelt id.
    pub packages: i64,
}

/// Whose requests are all sealed, since a sample would keep only a part of what a hold asks for.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct HeldTraffic(Vec<HoldRequest>);

impl HeldTraffic {
    pub async fn load(tx: &mut Tx) -> Result<Self> {
        let holds: Vec<Hold> =
            sql("SELECT body FROM holds WHERE package_id IS NULL").bodies(tx).await?;
        Ok(Self(holds.into_iter().map(|hold| hold.terms).collect()))
    }

    pub fn covers(&self, key: &PromptKey, event: &Event) -> bool {
        self.0.iter().any(|terms| {
            terms.prompt_key.as_ref().is_none_or(|held| held == key)
                && (terms.user_id.is_none() || terms.user_id == event.user_id)
                && (terms.tenant_id.is_none() || terms.tenant_id == event.tenant_id)
        })
    }
}

/// Says who has lifted it, if anyone has.
pub(crate) async fn not_in_force(tx: &mut Tx, id: &str) -> Result<Error> {
    let acts =
        sql("SELECT leaf FROM log WHERE kind NOT IN ('package', 'history') AND kind = 'hold'");
    let lifter = |leaf: Leaf| match leaf.fact {
        Fact::Hold { hold_id, placed: false, actor, .. } if hold_id == id => Some(actor),
        _ => None,
    };
    let why = match acts.bodies(tx).await?.into_iter().find_map(lifter) {
        Some(actor) => format!("{actor} has lifted this hold already"),
        None => "no hold has this id".to_owned(),
    };
    Ok(Error::not_found("UNKNOWN_HOLD", why))
}

pub(crate) async fn covered(tx: &mut Tx, terms: &HoldRequest) -> Result<i64> {
    let query = sql("SELECT COUNT(*) FROM packages WHERE TRUE")
        .and(
            "request_key = (SELECT request_key FROM packages WHERE package_id =",
            terms.package_id.as_deref(),
        )
        .then(if terms.package_id.is_some() { ")" } else { "" })
        .and("prompt_key =", terms.prompt_key.as_ref())
        .and("user_key =", terms.user_id.as_deref().map(search_key).map(indexed))
        .and("tenant_key =", terms.tenant_id.as_deref().map(search_key).map(indexed));
    query.scalar(tx).await
}

/// For a package that is not stored yet.
pub(super) async fn would_hold(tx: &mut Tx, package: &Columns) -> Result<bool> {
    let query = sql("SELECT request_key FROM
            (SELECT $1 AS request_key, $2 AS prompt_key, $3 AS user_key, $4 AS tenant_key) AS packages
         WHERE ")
        .with((package.request_key.as_str(), &package.prompt_key, indexed(package.user_key)))
        .bind(indexed(package.tenant_key));
    Ok(query.then(IS_HELD).optional::<(String,)>(tx).await?.is_some())
}

pub(crate) async fn is_held(tx: &mut Tx, package_id: &str) -> Result<bool> {
    let query = sql("SELECT leaf_index FROM packages WHERE package_id = $1 AND ")
        .bind(package_id)
        .then(IS_HELD);
    Ok(query.optional::<(i64,)>(tx).await?.is_some())
}

pub async fn insert_hold(
    tx: &mut Tx,
    hold: &Hold,
    request_key: Option<String>,
    requester: Option<ShortHash>,
) -> Result<()> {
    let terms = &hold.terms;
    sql("INSERT INTO holds (hold_id, package_id, prompt_key, user_key, tenant_key, body, request_key, requester)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8)")
        .with((hold.hold_id.as_str(), terms.package_id.as_deref(), terms.prompt_key.as_ref()))
        .bind(indexed(terms.user_id.as_deref().map(search_key)))
        .with((indexed(terms.tenant_id.as_deref().map(search_key)), to_private_body(hold)?, request_key, requester))
        .run(tx).await
}

pub async fn remove_hold(tx: &mut Tx, hold_id: &str) -> Result<Option<Hold>> {
    sql("DELETE FROM holds WHERE hold_id = $1 RETURNING body").bind(hold_id).body(tx).await
}

pub async fn in_force(tx: &mut Tx) -> Result<Vec<HoldInForce>> {
    let mut holds: Vec<Hold> = sql("SELECT body FROM holds").bodies(tx).await?;
    holds.sort_by_key(|hold| hold.placed_at);
    let mut counted = Vec::new();
    for hold in holds {
        counted.push(HoldInForce { packages: covered(tx, &hold.terms).await?, hold });
    }
    Ok(counted)
}

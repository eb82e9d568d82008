//! Legal holds. A held package outlasts both retention and erasure.

use domain::access::Principal;
use domain::evidence::{Columns, Fact, Leaf, search_key};
use domain::input::blank_as_none;
use domain::release::Reason;
use domain::{PromptKey, Timestamp};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{log, store};
use crate::store::{Tx, sql, to_body};
use crate::{Error, Result, Services};

/// True of a row of `packages` that some hold keeps.
pub(super) const IS_HELD: &str = "EXISTS (SELECT 1 FROM holds
    WHERE (holds.package_id IS NULL OR holds.package_id = packages.package_id)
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

impl Services {
    pub async fn holds(&self) -> Result<Vec<HoldInForce>> {
        let mut tx = self.database.read().await?;
        let mut holds: Vec<Hold> = sql("SELECT body FROM holds").bodies(&mut tx).await?;
        holds.sort_by_key(|hold| hold.placed_at);
        let mut counted = Vec::new();
        for hold in holds {
            counted.push(HoldInForce { packages: covered(&mut tx, &hold.terms).await?, hold });
        }
        Ok(counted)
    }

    pub async fn place_hold(&self, by: &Principal, terms: HoldRequest) -> Result<HoldInForce> {
        let names_something = terms.prompt_key.is_some()
            || [&terms.package_id, &terms.user_id, &terms.tenant_id].iter().any(|id| id.is_some());
        if !names_something {
            return Err(Error::invalid("a hold names a package, a prompt, a user or a tenant"));
        }
        if let Some(key) = &terms.prompt_key {
            self.require_prompt(key).await?;
        }
        let mut tx = self.database.write(log::LOCK).await?;
        if let Some(id) = &terms.package_id {
            store::get(&mut tx, id).await?.ok_or_else(|| {
                Error::not_found("UNKNOWN_PACKAGE", "no stored package has this id")
            })?;
        }
        let act = self.act(by.user.as_str());
        let hold =
            Hold { hold_id: format!("HLD-{}", act.id), terms, actor: act.actor, placed_at: act.at };
        let terms = &hold.terms;
        sql("INSERT INTO holds (hold_id, package_id, prompt_key, user_key, tenant_key, body)
             VALUES ($1, $2, $3, $4, $5, $6)")
        .bind(hold.hold_id.as_str())
        .bind(terms.package_id.as_deref())
        .bind(terms.prompt_key.as_ref())
        .bind(terms.user_id.as_deref().map(search_key))
        .bind(terms.tenant_id.as_deref().map(search_key))
        .bind(to_body(&hold)?)
        .execute(&mut tx)
        .await?;
        let packages = covered(&mut tx, terms).await?;
        self.commit_hold(tx, by, &hold, true, &terms.reason).await?;
        Ok(HoldInForce { hold, packages })
    }

    pub async fn lift_hold(&self, by: &Principal, hold_id: &str, reason: &Reason) -> Result<Hold> {
        let mut tx = self.database.write(log::LOCK).await?;
        let hold = sql("DELETE FROM holds WHERE hold_id = $1 RETURNING body")
            .bind(hold_id)
            .body(&mut tx)
            .await?;
        let hold = hold.ok_or_else(|| Error::not_found("UNKNOWN_HOLD", "no hold has this id"))?;
        self.commit_hold(tx, by, &hold, false, reason).await?;
        Ok(hold)
    }

    async fn commit_hold(
        &self,
        mut tx: Tx,
        by: &Principal,
        hold: &Hold,
        placed: bool,
        reason: &Reason,
    ) -> Result<()> {
        let fact = Fact::Hold {
            hold_id: hold.hold_id.clone(),
            placed,
            actor: by.user.to_string(),
            reason: reason.as_str().to_owned(),
        };
        log::append(&mut tx, &self.log_key, &[Leaf::new(self.now(), fact)]).await?;
        tx.commit().await
    }
}

async fn covered(tx: &mut Tx, terms: &HoldRequest) -> Result<i64> {
    let query = sql("SELECT COUNT(*) FROM packages WHERE TRUE")
        .and("package_id =", terms.package_id.as_deref())
        .and("prompt_key =", terms.prompt_key.as_ref())
        .and("user_key =", terms.user_id.as_deref().map(search_key))
        .and("tenant_key =", terms.tenant_id.as_deref().map(search_key));
    Ok(query.one::<(i64,)>(tx).await?.0)
}

/// For a package that is not stored yet.
pub(super) async fn would_hold(tx: &mut Tx, package: &Columns) -> Result<bool> {
    let query = sql("SELECT package_id FROM
            (SELECT $1 AS package_id, $2 AS prompt_key, $3 AS user_key, $4 AS tenant_key) AS packages
         WHERE ")
    .bind(package.package_id.as_str())
    .bind(&package.prompt_key)
    .bind(package.user_key)
    .bind(package.tenant_key);
    Ok(query.then(IS_HELD).optional::<(String,)>(tx).await?.is_some())
}

pub(super) async fn is_held(tx: &mut Tx, package_id: &str) -> Result<bool> {
    let query = sql("SELECT leaf_index FROM packages WHERE package_id = $1 AND ")
        .bind(package_id)
        .then(IS_HELD);
    Ok(query.optional::<(i64,)>(tx).await?.is_some())
}

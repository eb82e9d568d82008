use std::collections::HashSet;

use domain::access::Reach;
use domain::evaluation::{Policy, TestedVersion};
use domain::quality::summarize;
use domain::release::VersionQuery;
use domain::rollout::{Mark, Observation, Rollout};
use domain::{PromptKey, Scope, ShortHash, Timestamp, Version};
use engine::registry::Registry;
use engine::select::{Cause, Counted, RequestId};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::database::Tx;
use super::query::{sql, to_private_body};
use crate::platform::Result;

const MARKS_PER_INSERT: usize = 500;

pub async fn get(tx: &mut Tx, id: &str) -> Result<Option<Rollout>> {
    sql("SELECT body FROM rollouts WHERE rollout_id = $1").bind(id).body(tx).await
}

pub async fn running(tx: &mut Tx, key: &PromptKey) -> Result<Vec<Rollout>> {
    let query = sql("SELECT body FROM rollouts WHERE prompt_key = $1 AND running ORDER BY id");
    query.bind(key).bodies(tx).await
}

pub async fn all_running(tx: &mut Tx) -> Result<Vec<Rollout>> {
    sql("SELECT body FROM rollouts WHERE running ORDER BY id").bodies(tx).await
}

/// Those that run, and then the newest.
pub async fn latest(tx: &mut Tx, asked: &RolloutsQuery, reach: &Reach) -> Result<Vec<Rollout>> {
    sql("SELECT body FROM rollouts WHERE TRUE")
        .and("prompt_key =", asked.prompt_key.as_ref())
        .and("scope =", asked.registry_scope.as_ref())
        .and("version =", asked.prompt_version.as_ref())
        .within(reach)
        .then(" ORDER BY running DESC, id DESC LIMIT 100")
        .bodies(tx)
        .await
}

pub async fn put(tx: &mut Tx, rollout: &Rollout) -> Result<()> {
    sql("INSERT INTO rollouts (rollout_id, prompt_key, scope, version, running, body)
         VALUES ($1, $2, $3, $4, $5, $6)
         ON CONFLICT (rollout_id) DO UPDATE SET running = $5, body = $6")
    .with((rollout.plan.rollout_id.to_string(), &rollout.prompt_key, &rollout.registry_scope))
    .with((&rollout.prompt_version, rollout.ending.is_none(), to_private_body(rollout)?))
    .run(tx)
    .await
}

/// Starts, advances and ends the key's rollouts, in the transaction that changes its registry.
pub async fn follow(tx: &mut Tx, before: &Registry, registry: &Registry) -> Result<()> {
    let mut rollouts = running(tx, &registry.key).await?;
    let known: Vec<ShortHash> = rollouts.iter().map(|rollout| rollout.plan.rollout_id).collect();
    rollouts.extend(Rollout::all_in(registry).filter(|new| !known.contains(&new.plan.rollout_id)));
    for mut rollout in rollouts {
        // Beside the version that was live: after a promotion, that is the canary itself.
        read_pairs(tx, &mut rollout, before).await?;
        rollout.follow(registry);
        put(tx, &rollout).await?;
        if rollout.ending.is_some() {
            let forget = sql("DELETE FROM rollout_marks WHERE rollout_id = $1");
            forget.bind(rollout.plan.rollout_id.to_string()).execute(tx).await?;
        }
    }
    Ok(())
}

/// Brings a running rollout's pairs up to date, and returns the policy by which it is judged.
pub async fn catch_up(tx: &mut Tx, rollout: &mut Rollout) -> Result<Policy> {
    let policy = super::suites::policy(tx, &rollout.prompt_key).await?;
    if rollout.ending.is_none() && !(policy.monitors.is_empty() && rollout.pairs.is_empty()) {
        let registry = super::releases::require(tx, &rollout.prompt_key).await?;
        read_pairs(tx, rollout, &registry).await?;
    }
    Ok(policy)
}

async fn read_pairs(tx: &mut Tx, rollout: &mut Rollout, registry: &Registry) -> Result<()> {
    let (key, live) = (&registry.key, registry.serving(&rollout.registry_scope).active);
    let mut sides = Vec::new();
    for version in [&rollout.prompt_version].into_iter().chain(live.map(|live| &live.version)) {
        let hash = super::bundles::hash(tx, key, version).await?;
        sides.extend(
            hash.map(|bundle_hash| TestedVersion { prompt_version: version.clone(), bundle_hash }),
        );
    }
    if let [candidate, base] = &sides[..] {
        let (policy, tests) =
            (super::suites::policy(tx, key).await?, super::pairs::tests(tx, key).await?);
        rollout.pairs = summarize(&policy, &tests, candidate, base);
    }
    Ok(())
}

/// Counts those of the observations that are the rollout's own, and stores it.
pub async fn count(tx: &mut Tx, rollout: &mut Rollout, seen: &[Observation]) -> Result<()> {
    let id = rollout.plan.rollout_id;
    let own = || seen.iter().filter(|observation| observation.rollout == id);
    // A first pass over a copy finds the marks, so that they can be set in a few statements.
    let (mut copy, mut marks) = (rollout.clone(), HashSet::new());
    own().for_each(|observation| copy.count(observation, |mark| marks.insert(mark)));
    let mut new = set_marks(tx, id, &Vec::from_iter(marks)).await?;
    own().for_each(|observation| rollout.count(observation, |mark| new.remove(&mark.to_string())));
    put(tx, rollout).await
}

/// Counts what an application says of a request. Returns whether a running rollout took it.
pub async fn count_failure(tx: &mut Tx, id: &RequestId, cause: Cause) -> Result<bool> {
    let Some(failure) = Observation::of(id, Counted::Failure(cause)) else { return Ok(false) };
    let Some(mut rollout) = get(tx, &failure.rollout.to_string()).await? else { return Ok(false) };
    count(tx, &mut rollout, &[failure]).await.map(|()| rollout.ending.is_none())
}

/// Returns those that were not set before.
async fn set_marks(tx: &mut Tx, id: ShortHash, marks: &[Mark]) -> Result<HashSet<String>> {
    let mut new = HashSet::new();
    for chunk in marks.chunks(MARKS_PER_INSERT) {
        let mut insert =
            sql("INSERT INTO rollout_marks (rollout_id, mark) VALUES ").bind(id.to_string());
        for (index, mark) in chunk.iter().enumerate() {
            let opening = if index == 0 { "($1," } else { ", ($1," };
            insert = insert.push(opening, mark.to_string()).then(")");
        }
        let rows = insert.then(" ON CONFLICT DO NOTHING RETURNING mark").all(tx).await?;
        new.extend(rows.into_iter().map(|(mark,): (String,)| mark));
    }
    Ok(new)
}

/// False if the request's failure was reported before.
pub async fn add_report(tx: &mut Tx, id: &RequestId) -> Result<bool> {
    let added = sql("INSERT INTO reported_failures (request, prompt_key, version, issued_at)
         VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING")
    .with((id.nonce.as_str(), &id.prompt_key, &id.version, id.issued_at()));
    Ok(added.execute(tx).await? == 1)
}

pub async fn forget_reports(tx: &mut Tx, key: &PromptKey, before: Timestamp) -> Result<()> {
    let forget = sql("DELETE FROM reported_failures WHERE prompt_key = $1 AND issued_at < $2");
    forget.with((key, before)).run(tx).await
}

/// What is left out means all.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct RolloutsQuery {
    pub registry_scope: Option<Scope>,
    pub prompt_key: Option<PromptKey>,
    pub prompt_version: Option<Version>,
}

impl From<&VersionQuery> for RolloutsQuery {
    fn from(release: &VersionQuery) -> Self {
        Self {
            registry_scope: Some(release.registry_scope.clone()),
            prompt_key: Some(release.prompt_key.clone()),
            prompt_version: Some(release.prompt_version.clone()),
        }
    }
}

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use axum::http::StatusCode;
use domain::access::{Permission, Principal};
use domain::bundle::{
    Bundle, Manifest, Push, PushOutcome, PushReport, PushedBundle, Registered, Upload,
};
use domain::evaluation::SuiteUpload;
use domain::release::{Act, Action, Entry, Registry, Release, UnknownVersion};
use domain::{PromptKey, Scope, Version};
use schemars::JsonSchema;
use serde::Serialize;

use super::store;
use crate::store::{Tx, meta};
use crate::workspace::Frozen;
use crate::{Error, Result, Services, release};

/// Holds a space, which no user name can.
const WORKSPACE_ACTOR: &str = "the workspace";
const GOLDENS_CHECKED_BY: &str = "goldens-checked-by";

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct PromptSummary {
    pub prompt_key: PromptKey,
    pub archived: bool,
    /// Newest first.
    pub versions: Vec<Manifest>,
}

impl Services {
    /// Stores bundles, suites and policies: all of them or none. It makes nothing live.
    pub async fn push(&self, by: &Principal, push: Push) -> Result<PushReport> {
        let bundles = push.bundles.iter().map(Upload::verify).collect::<Result<Vec<_>, _>>();
        let bundles =
            bundles.map_err(|fault| Error::unprocessable("BUNDLE_DOES_NOT_VERIFY", fault))?;
        self.store_push(by.user.as_str(), by.may(Permission::Administer), &bundles, push.suites)
            .await
    }

    /// Registers the bundles of the workspace in which the server starts.
    pub async fn register(&self, frozen: &Frozen) -> Result<()> {
        // What the snapshot holds has just been read and verified, and need not be again.
        let snapshot = self.snapshots.current();
        let is_new = |bundle: &&Registered| {
            let manifest = bundle.manifest();
            let deployment = snapshot.deployments.get(&manifest.prompt_key);
            let loaded = deployment.and_then(|it| it.bundles.get(&manifest.bundle_version));
            loaded.is_none_or(|loaded| loaded.hash() != manifest.bundle_hash)
        };
        let others: Vec<Registered> = frozen.0.iter().filter(is_new).cloned().collect();
        self.store_push(WORKSPACE_ACTOR, false, &others, Vec::new()).await.map(drop)
    }

    async fn store_push(
        &self,
        actor: &str,
        is_admin: bool,
        bundles: &[Registered],
        suites: Vec<SuiteUpload>,
    ) -> Result<PushReport> {
        let bundle_keys = bundles.iter().map(|bundle| &bundle.manifest().prompt_key);
        let keys: BTreeSet<&PromptKey> =
            bundle_keys.chain(suites.iter().map(|suite| &suite.prompt_key)).collect();
        let mut tx = self.database.write("push").await?;
        for key in keys {
            tx.lock_key(key).await?;
        }
        let act = self.act(actor);

        let mut report = PushReport::default();
        let mut added: BTreeMap<&PromptKey, Vec<&Manifest>> = BTreeMap::new();
        for bundle in bundles {
            let pushed = store_bundle(&mut tx, bundle).await?;
            if pushed.outcome != PushOutcome::Unchanged {
                added.entry(&bundle.manifest().prompt_key).or_default().push(bundle.manifest());
            }
            report.bundles.push(pushed);
        }
        let mut entries = Vec::new();
        for (key, manifests) in added {
            entries.extend(enter_in_registry(&mut tx, key, &manifests, &act).await?);
        }
        for suite in suites {
            report
                .suites
                .push(self.store_suite(&mut tx, suite, is_admin, &act, &mut entries).await?);
        }
        release::history::append(&mut tx, &self.log_key, &entries).await?;
        self.commit_and_publish(tx).await?;
        Ok(report)
    }

    pub async fn bundle(&self, key: &PromptKey, version: &Version) -> Result<Registered> {
        let found = store::one(&mut self.database.read().await?, key, version).await?;
        Ok(found.ok_or_else(|| UnknownVersion { key: key.clone(), version: version.clone() })?)
    }

    pub(crate) async fn runnable_bundle(
        &self,
        key: &PromptKey,
        version: &Version,
    ) -> Result<Arc<Bundle>> {
        let registered = self.bundle(key, version).await?;
        registered
            .runnable()
            .cloned()
            .map_err(|why| Error::unprocessable("BUNDLE_NOT_RUNNABLE", why))
    }

    pub async fn prompt(&self, key: &PromptKey) -> Result<PromptSummary> {
        let dossier = self.dossier(&mut self.database.read().await?, key).await?;
        let versions = dossier
            .bundles
            .values()
            .rev()
            .map(|registered| registered.manifest().clone())
            .collect();
        Ok(PromptSummary { prompt_key: key.clone(), archived: dossier.registry.archived, versions })
    }

    /// A new build may render differently from the one that froze a bundle. That must not pass unseen.
    pub(crate) async fn check_goldens_after_upgrade(self) {
        if let Err(error) = self.check_goldens(env!("CARGO_PKG_VERSION")).await {
            error.log();
        }
    }

    async fn check_goldens(&self, build: &str) -> Result<()> {
        let keys = self.prompt_keys().await?;
        let mut tx = self.database.read().await?;
        if meta::get(&mut tx, GOLDENS_CHECKED_BY).await?.as_deref() == Some(build) {
            return Ok(());
        }
        let mut all_agree = true;
        for key in keys {
            for bundle in store::all(&mut tx, &key).await?.values().filter_map(Registered::bundle) {
                if let Err(difference) = bundle.check_golden(&self.settings.limits) {
                    tracing::error!("this build renders a frozen bundle differently: {difference}");
                    all_agree = false;
                }
            }
        }
        drop(tx);
        // Left unmarked after a difference, so that every start reports it again.
        if all_agree {
            let mut tx = self.database.write(GOLDENS_CHECKED_BY).await?;
            meta::set(&mut tx, GOLDENS_CHECKED_BY, build).await?;
            tx.commit().await?;
        }
        Ok(())
    }
}

async fn store_bundle(tx: &mut Tx, bundle: &Registered) -> Result<PushedBundle> {
    let manifest = bundle.manifest();
    let (key, version) = (&manifest.prompt_key, &manifest.bundle_version);
    let earlier = store::hash(tx, key, version).await?;
    if let Some(Err(conflict)) = earlier.map(|hash| manifest.agrees_with(hash)) {
        return Err(Error::new(
            StatusCode::CONFLICT,
            "VERSION_CONFLICT",
            conflict.in_file(manifest.path()),
        ));
    }

    let (outcome, runnable) = match (store::one(tx, key, version).await?, bundle) {
        (Some(Registered::Runnable(_)), _) => (PushOutcome::Unchanged, true),
        (Some(_), Registered::Record(_)) => (PushOutcome::Unchanged, false),
        // The first manifest stands: its unhashed fields may already have decided a move.
        (Some(Registered::Record(first)), _) => {
            let completed = Upload { manifest: *first, ..bundle.to_upload() };
            completed
                .verify()
                .map_err(|fault| Error::unprocessable("BUNDLE_DOES_NOT_VERIFY", fault))?;
            store::put(tx, &completed).await?;
            (PushOutcome::Updated, true)
        }
        (None | Some(Registered::Damaged(..)), _) => {
            store::put(tx, &bundle.to_upload()).await?;
            (
                if earlier.is_some() { PushOutcome::Updated } else { PushOutcome::Created },
                bundle.bundle().is_some(),
            )
        }
    };
    Ok(PushedBundle {
        prompt_key: key.clone(),
        bundle_version: version.clone(),
        bundle_hash: manifest.bundle_hash,
        runnable,
        outcome,
    })
}

async fn enter_in_registry(
    tx: &mut Tx,
    key: &PromptKey,
    manifests: &[&Manifest],
    act: &Act,
) -> Result<Vec<Entry>> {
    let before =
        release::store::registry(tx, key).await?.unwrap_or_else(|| Registry::new(key.clone()));
    let mut after = before.clone();
    let mut entries = Vec::new();
    for manifest in manifests {
        let version = &manifest.bundle_version;
        if after.release(&Scope::global(), version).is_none() {
            after.releases.push(Release::available(Scope::global(), version.clone(), act.at));
        }
        entries.push(Entry {
            prompt_version: Some(version.clone()),
            bundle_hash: Some(manifest.bundle_hash),
            ..Entry::new(key, Action::Register, act, &manifest.change_summary)
        });
    }
    release::store::save(tx, &before, &after).await?;
    Ok(entries)
}

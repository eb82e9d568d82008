//! Registering bundles. Nothing changes or deletes a stored one.

use std::collections::{BTreeMap, BTreeSet};

use domain::access::{Permission, Principal};
use domain::evaluation::SuiteUpload;
use domain::push::{Push, PushOutcome, PushReport, PushedBundle};
use domain::release::{Act, Action, Entry};
use domain::{PromptKey, Scope};
use engine::bundle::{Manifest, Registered, Upload};
use engine::registry::{Registry, Release};
use schemars::JsonSchema;
use serde::Serialize;

use super::Authoring;
use crate::platform::{Error, Result};
use crate::shared::SuiteAuthor;
use crate::store::{self, Tx, meta};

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

impl Authoring {
    /// Stores bundles, suites and policies: all of them or none. It makes nothing live.
    pub async fn push(&self, by: &Principal, push: Push) -> Result<PushReport> {
        let of_bundles = push.bundles.iter().map(|upload| &upload.manifest.prompt_key);
        for key in of_bundles.chain(push.suites.iter().map(|suite| &suite.prompt_key)) {
            let refused = |why| Error::forbidden("FORBIDDEN", format!("{key}: {why}"));
            by.authorize(Permission::Publish, Some(key), None).map_err(refused)?;
        }
        let bundles = push.bundles.iter().map(Upload::verify).collect::<Result<Vec<_>, _>>();
        let bundles =
            bundles.map_err(|fault| Error::unprocessable("BUNDLE_DOES_NOT_VERIFY", fault))?;
        self.store_push(by.user.as_str(), by.may(Permission::Administer), &bundles, push.suites)
            .await
    }

    /// Registers the bundles of the workspace in which the server starts.
    pub async fn register(&self, frozen: &[Registered]) -> Result<()> {
        // What the snapshot holds has just been read and verified, and need not be again.
        let snapshot = self.snapshots.current();
        let is_new = |bundle: &&Registered| {
            let manifest = bundle.manifest();
            let deployment = snapshot.deployments.get(&manifest.prompt_key);
            let loaded = deployment.and_then(|it| it.bundles.get(&manifest.bundle_version));
            loaded.is_none_or(|loaded| loaded.hash() != manifest.bundle_hash)
        };
        let others: Vec<Registered> = frozen.iter().filter(is_new).cloned().collect();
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
        let act = self.clock.act(actor);

        let mut report = PushReport::default();
        let mut added: BTreeMap<&PromptKey, Vec<&Manifest>> = BTreeMap::new();
        for bundle in bundles {
            let pushed = store_bundle(&mut tx, bundle).await?;
            if pushed.outcome != PushOutcome::Unchanged {
                added.entry(&bundle.manifest().prompt_key).or_default().push(bundle.manifest());
            }
            if let Some(bundle) =
                bundle.bundle().filter(|_| pushed.outcome != PushOutcome::Unchanged)
            {
                store::snippets::note_uses(&mut tx, bundle).await?;
            }
            report.bundles.push(pushed);
        }
        let mut by = SuiteAuthor { act: &act, is_admin, entries: Vec::new() };
        for (key, manifests) in added {
            by.entries.extend(enter_in_registry(&mut tx, key, &manifests, &act).await?);
        }
        for suite in suites {
            report.suites.push(self.prompts.store_suite(&mut tx, suite, &mut by).await?);
        }
        store::history::append(&mut tx, &by.entries).await?;
        self.snapshots.commit_and_publish(tx).await?;
        Ok(report)
    }

    pub async fn prompt(&self, by: &Principal, key: &PromptKey) -> Result<PromptSummary> {
        by.require_sight(key)?;
        let prompt = self.prompts.load(&mut self.database.read().await?, key).await?;
        let versions =
            prompt.bundles.values().rev().map(|registered| registered.manifest().clone()).collect();
        Ok(PromptSummary { prompt_key: key.clone(), archived: prompt.registry.archived, versions })
    }

    /// A new build may render differently from the one that froze a bundle. That must not pass unseen.
    pub(crate) async fn check_goldens(&self) -> Result<()> {
        let build = env!("CARGO_PKG_VERSION");
        let keys = self.snapshots.prompt_keys().await?;
        let mut tx = self.database.read().await?;
        if meta::get(&mut tx, GOLDENS_CHECKED_BY).await?.as_deref() == Some(build) {
            return Ok(());
        }
        let mut all_agree = true;
        for key in keys {
            for bundle in
                store::bundles::all(&mut tx, &key).await?.values().filter_map(Registered::bundle)
            {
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
    let earlier = store::bundles::hash(tx, key, version).await?;
    if let Some(Err(conflict)) = earlier.map(|hash| manifest.agrees_with(hash)) {
        return Err(Error::conflict("VERSION_CONFLICT", conflict.in_file(manifest.path())));
    }

    let (outcome, runnable) = match (store::bundles::one(tx, key, version).await?, bundle) {
        (Some(Registered::Runnable(_)), _) => (PushOutcome::Unchanged, true),
        (Some(_), Registered::Record(_)) => (PushOutcome::Unchanged, false),
        // The first manifest stands: its unhashed fields may already have decided a move.
        (Some(Registered::Record(first)), _) => {
            let completed = Upload { manifest: *first, ..bundle.to_upload() };
            completed
                .verify()
                .map_err(|fault| Error::unprocessable("BUNDLE_DOES_NOT_VERIFY", fault))?;
            store::bundles::put(tx, &completed).await?;
            (PushOutcome::Updated, true)
        }
        (None | Some(Registered::Damaged(..)), _) => {
            store::bundles::put(tx, &bundle.to_upload()).await?;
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
        store::releases::registry(tx, key).await?.unwrap_or_else(|| Registry::new(key.clone()));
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
    store::releases::save(tx, &before, &after).await?;
    Ok(entries)
}

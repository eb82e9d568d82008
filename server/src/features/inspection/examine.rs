//! Gathers what the inspector needs of a package, and runs it.

use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use domain::evidence::Package;
use domain::inspection::{Inspection, InspectionInput, SourceRecords, inspect};
use domain::{PromptKey, Version};
use engine::bundle::Registered;

use super::{Inspector, verifier};
use crate::platform::{Error, MemoryPart, Result};
use crate::shared::Opened;
use crate::store::inspections::Inspected;
use crate::store::{self, DuePackage, SavedInspection};

/// Each package is held against its own bundle, which is opened once for all of them.
pub(super) type Bundles = HashMap<(PromptKey, Version), Option<Arc<Registered>>>;

#[derive(Clone)]
pub(super) struct ToInspect {
    pub due: DuePackage,
    pub package: Option<Arc<Package>>,
    logged: bool,
    registered: Option<Arc<Registered>>,
    _memory: Arc<MemoryPart>,
}

impl ToInspect {
    pub fn with<'a>(&'a self, result: &'a SavedInspection) -> Inspected<'a> {
        Inspected { due: &self.due, package: self.package.as_deref(), result }
    }

    /// The verifier that its bundle names, if there is text to verify.
    pub fn verifier(&self) -> Option<&str> {
        self.package.as_ref()?.content.as_ref()?;
        self.registered.as_ref()?.bundle()?.verifier()
    }
}

impl Inspector {
    /// Leaves out the packages that have gone, and those that there is no room for, which stay due.
    pub(super) async fn gather(
        &self,
        due: Vec<DuePackage>,
        bundles: &mut Bundles,
    ) -> Result<Vec<ToInspect>> {
        let mut tx = self.database.read().await?;
        let indexes: Vec<i64> = due.iter().map(|due| due.leaf_index).collect();
        let opened = self.log.open_packages(&mut tx, indexes).await?;
        let mut subjects = Vec::new();
        for (due, opened) in due.into_iter().zip(opened) {
            let Some(Opened { package, logged, memory }) = opened else { continue };
            let mut registered = None;
            if let Some(Package { descriptor, .. }) = &package {
                let name = (descriptor.prompt_key.clone(), descriptor.prompt_version.clone());
                if !bundles.contains_key(&name) {
                    let found = store::bundles::one(&mut tx, &name.0, &name.1).await?;
                    bundles.insert(name.clone(), found.map(Arc::new));
                }
                registered.clone_from(&bundles[&name]);
            }
            subjects.push(ToInspect {
                due,
                package: package.map(Arc::new),
                logged,
                registered,
                _memory: memory,
            });
        }
        Ok(subjects)
    }

    pub(super) async fn gather_one(&self, package_id: &str) -> Result<ToInspect> {
        let due = store::inspections::named(&mut self.database.read().await?, package_id).await?;
        let mut found = self.gather(due.into_iter().collect(), &mut Bundles::new()).await?;
        found.pop().ok_or_else(|| Error::not_found("UNKNOWN_PACKAGE", "no package has this id"))
    }

    /// None if the bundle names no verifier, or one that the settings lack.
    pub(super) async fn source_records(
        &self,
        subject: &ToInspect,
    ) -> Result<Option<SourceRecords>> {
        let known = subject.verifier().and_then(|name| self.settings.verifiers.get_key_value(name));
        let Some(((name, settings), package)) = known.zip(subject.package.as_ref()) else {
            return Ok(None);
        };
        verifier::ask(name, settings, package).await.map(Some)
    }

    pub(super) async fn examine(
        &self,
        subject: &ToInspect,
        source: Option<SourceRecords>,
    ) -> Result<Inspection> {
        Ok(self.examine_all(vec![(subject.clone(), source)]).await?.remove(0))
    }

    /// On a thread of their own, where they hold up no request. A panic ends only its inspection.
    pub(super) async fn examine_all(
        &self,
        all: Vec<(ToInspect, Option<SourceRecords>)>,
    ) -> Result<Vec<Inspection>> {
        let limits = self.settings.limits;
        let examine = move |(subject, source): (ToInspect, Option<SourceRecords>)| {
            let registered = subject.registered.as_deref();
            let input = InspectionInput {
                package: subject.package.as_deref(),
                logged: subject.logged,
                manifest: registered.map(Registered::manifest),
                bundle: registered.and_then(Registered::bundle).map(Arc::as_ref),
                source: source.as_ref(),
                limits: &limits,
            };
            catch_unwind(AssertUnwindSafe(|| inspect(&input)))
                .unwrap_or_else(|_| Inspection::failed("a check failed; see the server's log"))
        };
        tokio::task::spawn_blocking(move || all.into_iter().map(examine).collect())
            .await
            .map_err(Error::internal)
    }
}

//! Which scopes exist. Any name is valid, so only its use tells a scope from a slip of the keyboard.

use std::collections::HashMap;

use domain::Scope;
use parking_lot::RwLock;

use crate::platform::{Clock, Result};
use crate::store::{self, Database, Tx};

/// Callers choose the names, so the memory for them is bounded.
const REMEMBERED: usize = 10_000;

pub struct RequestedScopes {
    pub(crate) database: Database,
    pub(crate) clock: Clock,
    /// Those that requests have named on this node, each with whether the database knows it.
    pub(crate) names: RwLock<HashMap<Scope, bool>>,
}

impl RequestedScopes {
    pub fn note(&self, scope: &Scope) {
        if scope.is_global() || self.has(scope) {
            return;
        }
        let mut scopes = self.names.write();
        if scopes.len() >= REMEMBERED {
            scopes.retain(|_, saved| !*saved);
        }
        if scopes.len() < REMEMBERED {
            scopes.entry(scope.clone()).or_default();
        }
    }

    fn has(&self, scope: &Scope) -> bool {
        self.names.read().contains_key(scope)
    }

    fn unsaved(&self) -> Vec<Scope> {
        let scopes = self.names.read();
        scopes.iter().filter(|(_, saved)| !**saved).map(|(scope, _)| scope.clone()).collect()
    }

    pub(crate) async fn save_scopes(&self) -> Result<()> {
        let new = self.unsaved();
        if new.is_empty() {
            return Ok(());
        }
        let mut tx = self.database.write("scopes").await?;
        for scope in &new {
            store::releases::add_requested(&mut tx, scope).await?;
        }
        tx.commit().await?;
        let mut scopes = self.names.write();
        scopes.extend(new.into_iter().map(|scope| (scope, true)));
        Ok(())
    }

    /// Whether a release of any prompt, a token or a request has ever named it.
    pub(super) async fn is_known_scope(&self, tx: &mut Tx, scope: &Scope) -> Result<bool> {
        if scope.is_global() || self.has(scope) {
            return Ok(true);
        }
        if store::releases::is_used(tx, scope).await? {
            return Ok(true);
        }
        let tokens = store::accounts::tokens(tx, self.clock.now()).await?;
        Ok(tokens.iter().any(|token| token.grant.registry_scope.as_ref() == Some(scope)))
    }
}

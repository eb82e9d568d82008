use super::{NewToken, Role, TokenScope};
use crate::{PromptKey, Scope, UserName};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Permission {
    /// See the console and the admin API.
    Read,
    /// Follow an evaluation, which whoever may start one must be able to do.
    ReadEvaluations,
    /// Push bundles, add cases, evaluate.
    Publish,
    /// Move traffic, change a policy, alter cases, manage access.
    Administer,
    /// Render, and call the gateway.
    Serve,
}

/// A signed-in user, or a token, which counts as its owner.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Principal {
    pub user: UserName,
    pub role: Role,
    pub token: Option<NewToken>,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Denied {
    #[error("an auditor may only read")]
    ReadOnly,
    #[error("a {0} token may not do this")]
    TokenScope(TokenScope),
    #[error("this token is not for the prompt {0}")]
    Key(PromptKey),
    #[error("this token is not for the registry scope {0}")]
    Scope(Scope),
}

impl Principal {
    /// Every question of permission ends here. The key and the scope are checked only if given.
    pub fn authorize(
        &self,
        permission: Permission,
        key: Option<&PromptKey>,
        scope: Option<&Scope>,
    ) -> Result<(), Denied> {
        use Permission::*;
        let token = self.token.as_ref();
        match (token.map_or(TokenScope::Admin, |token| token.scope), permission) {
            (TokenScope::Admin, _)
            | (TokenScope::Publish, Publish | ReadEvaluations)
            | (TokenScope::Runtime, Serve) => {}
            (kind, _) => return Err(Denied::TokenScope(kind)),
        }
        match (self.role, permission) {
            (Role::Admin, _) | (Role::Auditor, Read | ReadEvaluations) => {}
            (Role::Auditor, _) => return Err(Denied::ReadOnly),
        }
        let keys = token.map_or(&[][..], |token| &token.prompt_keys);
        if let Some(key) = key.filter(|key| !keys.is_empty() && !keys.contains(key)) {
            return Err(Denied::Key(key.clone()));
        }
        match self.tied_scope().zip(scope) {
            Some((tied, asked)) if tied != asked => Err(Denied::Scope(asked.clone())),
            _ => Ok(()),
        }
    }

    pub fn require(&self, permission: Permission) -> Result<(), Denied> {
        self.authorize(permission, None, None)
    }

    pub fn may(&self, permission: Permission) -> bool {
        self.require(permission).is_ok()
    }

    /// The scope in which a runtime request is served. A token tied to one need not name it.
    pub fn runtime_scope(&self, key: &PromptKey, asked: Option<&Scope>) -> Result<Scope, Denied> {
        self.authorize(Permission::Serve, Some(key), asked)?;
        Ok(self.tied_scope().or(asked).cloned().unwrap_or_default())
    }

    fn tied_scope(&self) -> Option<&Scope> {
        self.token.as_ref()?.registry_scope.as_ref()
    }
}

//! From what an identity provider says of a person to their role, their grants and their name.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Grant, KeyPrefix, Role};
use crate::{InputError, Object, Scope, UserName};

/// For each role, the values of the claim that give it. Of several roles, the first here counts.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct RoleRules {
    /// Its name, or a path such as `realm_access.roles`.
    pub claim: String,
    /// The values that make an admin.
    pub admin: Vec<String>,
    /// The values that make a releaser.
    pub releaser: Vec<String>,
    /// The values that make an editor.
    pub editor: Vec<String>,
    /// The values that make an auditor.
    pub auditor: Vec<String>,
    /// By a value under `editor` or `releaser`. One with no entry has all prompts, without users' text.
    pub grants: BTreeMap<String, GroupGrant>,
}

/// A [`Grant`] as the settings spell it.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct GroupGrant {
    /// The prompts whose keys start with one of these. Empty means all.
    key_prefixes: Vec<KeyPrefix>,
    /// Where moves may be made or asked for, and users' text read. Empty means everywhere.
    pub scopes: Vec<Scope>,
    /// Evidence, pairs to review, and the comments of scores.
    read_text: bool,
}

impl Default for RoleRules {
    fn default() -> Self {
        let [admin, releaser, editor, auditor] = Default::default();
        Self {
            claim: "groups".to_owned(),
            admin,
            releaser,
            editor,
            auditor,
            grants: BTreeMap::new(),
        }
    }
}

impl RoleRules {
    /// A misspelt entry would leave its group with every prompt.
    pub fn validate(&self) -> Result<(), InputError> {
        let is_named =
            |group: &&String| self.editor.contains(group) || self.releaser.contains(group);
        self.grants.keys().find(|group| !is_named(group)).map_or(Ok(()), |group| {
            Err(InputError::new(format!(
                "grants: `{group}` is under neither `editor` nor `releaser`"
            )))
        })
    }

    pub fn claim_in<'a>(&self, claims: &'a Object) -> Option<&'a Value> {
        // A name may itself have dots, as when it is a URL.
        claims.get(&self.claim).or_else(|| {
            let mut path = self.claim.split('.');
            let top = claims.get(path.next()?)?;
            path.try_fold(top, |value, name| value.get(name))
        })
    }

    /// None for someone whom no rule names.
    pub fn access_of(&self, claims: &Object) -> Option<(Role, Vec<Grant>)> {
        let claim = self.claim_in(claims)?;
        let values = claim.as_array().map_or(std::slice::from_ref(claim), Vec::as_slice);
        let has = |group: &&String| values.iter().any(|value| value.as_str() == Some(group));
        let rules = [
            (Role::Admin, &self.admin),
            (Role::Releaser, &self.releaser),
            (Role::Editor, &self.editor),
            (Role::Auditor, &self.auditor),
        ];
        let (role, _) = rules.into_iter().find(|(_, groups)| groups.iter().any(|it| has(&it)))?;
        let grant = |group: &String| {
            let GroupGrant { key_prefixes, scopes, read_text } =
                self.grants.get(group).cloned().unwrap_or_default();
            Grant { key_prefixes, scopes, read_text, ask_only: false }
        };
        // Releasing one team's prompts must not raise what another team gave to its editors.
        let as_editor = |group| Grant { ask_only: role == Role::Releaser, ..grant(group) };
        let editing = self.editor.iter().filter(has).map(as_editor);
        let grants = self.releaser.iter().filter(has).map(grant).chain(editing);
        Some((role, grants.filter(|_| role.has_grants()).collect()))
    }
}

/// Names to try in turn. A name is only a label: it never links a person to an existing account.
pub fn names_for(claims: &Object) -> impl Iterator<Item = UserName> {
    let usable = |claim: &str| claims.get(claim)?.as_str()?.parse::<UserName>().ok();
    let own = ["preferred_username", "email", "sub"].into_iter().find_map(usable);
    let own = own
        .map_or_else(|| "user".to_owned(), |name| engine::text::head(name.as_str(), 50).to_owned());
    let numbered = (2..10_000).map({
        let own = own.clone();
        move |number| format!("{own}-{number}")
    });
    std::iter::once(own).chain(numbered).filter_map(|name| name.parse().ok())
}

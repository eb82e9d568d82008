//! What the log itself holds. Leaves are never deleted, so they name no end user and hold no
//! prompt: a package or a history entry is in the log only as a salted hash.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::{Display, IntoStaticStr};

use super::FORMAT;
use crate::access::EventKind;
use crate::{Digest, PromptKey, Timestamp};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Leaf {
    pub format: u32,
    pub at: Timestamp,
    #[serde(flatten)]
    pub fact: Fact,
}

#[derive(Debug, Clone, PartialEq, Eq, IntoStaticStr, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "lowercase", rename_all_fields = "camelCase")]
#[strum(serialize_all = "lowercase")]
pub enum Fact {
    Package {
        package_id: String,
        prompt_key: PromptKey,
        request_key: String,
        commitment: Digest,
    },
    History {
        prompt_key: PromptKey,
        commitment: Digest,
    },
    /// The payloads of these leaves were deleted.
    Deletion {
        of: Vec<u64>,
        cause: Deletion,
        /// Retention's cut-off. It goes by a column, so without this, backdating a row would
        /// have the server destroy the package and call that policy.
        up_to: Option<Timestamp>,
        actor: Option<String>,
        reason: String,
    },
    Hold {
        hold_id: String,
        placed: bool,
        actor: String,
        reason: String,
    },
    /// `subject` is the package that was read, or else says what was asked for.
    Access {
        action: AccessKind,
        actor: String,
        subject: String,
    },
    /// A change of a user, a grant or a token.
    Account {
        user: String,
        change: EventKind,
        /// The role and grants, or the token, that it concerns.
        detail: String,
        /// None on the command line, at set-up, and for the identity provider.
        actor: Option<String>,
        /// It was made without the key, and signed when a server found it in the database.
        late: bool,
    },
    /// From this leaf on, the log is signed by another key.
    Key {
        generation: u16,
        /// Signed by the key before: the checkpoint ahead of this leaf, and the new public key.
        note: String,
        actor: Option<String>,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Display, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Deletion {
    Retention,
    Erasure,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Display, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum AccessKind {
    Read,
    Search,
    Compare,
    Export,
}

impl Leaf {
    pub fn new(at: Timestamp, fact: Fact) -> Self {
        Self { format: FORMAT, at, fact }
    }

    pub fn kind(&self) -> &'static str {
        (&self.fact).into()
    }

    /// The package that the leaf is about, if it is about one.
    pub fn package_id(&self) -> Option<&str> {
        match &self.fact {
            Fact::Package { package_id: id, .. }
            | Fact::Access { action: AccessKind::Read, subject: id, .. } => Some(id),
            _ => None,
        }
    }

    pub fn commitment(&self) -> Option<Digest> {
        match self.fact {
            Fact::Package { commitment, .. } | Fact::History { commitment, .. } => Some(commitment),
            _ => None,
        }
    }
}

/// The salt is deleted with the payload, so a deleted payload cannot be confirmed by guessing it.
pub fn commitment(salt: &str, payload: &str) -> Digest {
    Digest::of_joined(&[salt, "\n", payload])
}

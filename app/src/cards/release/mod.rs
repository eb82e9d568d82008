//! A release's gate, forms and records.

mod entries;
mod form;
mod gate;
mod proposal;
mod rollback;
mod scopes;
mod shadow;

pub use entries::Entries;
pub use form::ReleaseForm;
pub use gate::Moves;
pub use proposal::{ProposalCard, Proposals, ReleaseBadges, ReleaseProposals};
pub use rollback::{Executions, RollbackForm, Rollbacks, route};
pub use scopes::{FollowCard, ScopesApart};
pub use shadow::{ShadowCard, shadow_trouble};

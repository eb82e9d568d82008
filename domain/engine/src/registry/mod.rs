//! Which version is in which state, in each scope. The rules for changing that are in `domain`.

mod canary;
mod descriptor;
mod plan;
mod releases;
mod state;

pub use canary::{Canary, Share, Targeting};
pub use descriptor::Descriptor;
pub use plan::{Assign, Plan};
pub use releases::{Decision, Registry, Release, ShadowLimits};
pub use state::State;

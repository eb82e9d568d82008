//! Which version answers a request, and the signed pin and id that record the choice.

mod answer;
mod deployment;
mod sample;
mod signed;

pub use answer::RenderAnswer;
pub use deployment::{Assignment, Context, Deployment, RuntimeError, Selected, Selector, Source};
pub use sample::{Cause, Counted};
pub use signed::{RequestId, Signer};

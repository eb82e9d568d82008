//! The pieces of a prompt's tabs.

mod cases;
mod figures;
mod live;
mod policy;
mod policy_form;
mod snippets;
mod steps;
mod tabs;
mod usage;

pub use cases::{CaseSearch, CasesCard, UploadCard};
pub use live::LiveCard;
pub use policy::PolicyCard;
pub use policy_form::PolicyForm;
pub use snippets::Snippets;
pub use steps::{CandidateCard, CandidateFacts};
pub use tabs::{PromptTab, PromptTabs};
pub use usage::VersionUsage;

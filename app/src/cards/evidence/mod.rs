//! A package, the holds, and the recorded acts.

mod acts;
mod exchange;
mod facts;
mod filter;
mod holds;
mod labels;
mod proof;

pub use acts::Acts;
pub use exchange::{AnswerForm, Exchange, OnlyHashes};
pub use facts::{AddToSuite, BundleCard, Outcome, PairCard, Reads, RequestCard};
pub use filter::{EvidenceFilter, FilterForm};
pub use holds::{CustodyForm, ErasureForm, HoldForm, Holds};
pub use labels::{AgreementBadge, Caveats, Decision, StageBadge, ruling_words};
pub use proof::ProofCard;

//! What promptgate tells other systems, how it is signed, and when it is tried again.

mod delivery;
mod message;
mod notice;
mod signature;

pub use delivery::{Attempt, Delivery, DeliveryStatus};
pub use message::Format;
pub use notice::{ArmCounts, Event, Kind, Notice};
pub use signature::SigningSecret;

//! What promptgate tells other systems, how it is signed, and when it is tried again.

mod delivery;
mod message;
mod notice;
mod signature;

pub use delivery::{Delivery, DeliveryAttempt, DeliveryStatus};
pub use message::Format;
pub use notice::{ArmCounts, Notification, WebhookEvent, WebhookKind};
pub use signature::SigningSecret;

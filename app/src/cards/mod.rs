//! Each feature's pieces, which any page may show. They draw what they are given, and load nothing.

pub mod account;
pub mod cases;
pub mod comparison;
pub mod drafts;
pub mod evaluation;
pub mod evidence;
pub mod input;
pub mod inspection;
pub mod manifest;
pub mod preview;
pub mod prompt;
pub mod quality;
pub mod release;
pub mod rollout;
pub mod traffic;

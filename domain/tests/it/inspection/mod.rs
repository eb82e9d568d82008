mod checks;
mod dictionary;
mod generated;
mod minimum_action;
pub mod sealed;
mod tutorial;

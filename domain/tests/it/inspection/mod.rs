mod checks;
mod dictionary;
mod generated;
mod minimum_action;
mod sealed;
mod tutorial;

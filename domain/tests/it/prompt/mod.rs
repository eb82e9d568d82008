mod assembly;
mod budget;
mod cache;
mod file;
mod messages;
mod skills;
mod templates;
mod variables;

mod assembly;
mod budget;
mod cache;
mod file;
mod messages;
mod templates;
mod variables;

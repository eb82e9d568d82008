mod accounts;
mod login;
mod nul;
mod roles;
mod services;
mod tokens;
mod users;

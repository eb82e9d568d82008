mod accounts;
mod login;
mod nul;
mod tokens;
mod users;

mod accounts;
mod login;
mod nul;

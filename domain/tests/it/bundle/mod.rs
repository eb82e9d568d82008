mod hash;
mod manifest;
mod verification;

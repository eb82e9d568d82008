mod checkpoint;
mod package;
mod tree;
mod verifier;
mod words;

mod checkpoint;
mod masks;
mod package;
mod tree;
mod verifier;
mod words;

mod checkpoint;
mod masks;
mod package;
mod passages;
mod tree;
mod verifier;
mod words;

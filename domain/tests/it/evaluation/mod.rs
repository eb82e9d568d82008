mod evidence;
mod expectations;
mod policy;
mod suites;

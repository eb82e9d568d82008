mod cells;
mod evidence;
mod expectations;
mod exports;
mod policy;
mod probes;
mod suites;
mod workbooks;

mod edits;
mod gate;
mod import;
mod jobs;
mod judging;
mod replay;
mod run;

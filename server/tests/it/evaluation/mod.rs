mod edits;
mod gate;
mod import;
mod jobs;
mod judging;
mod measured;
mod replay;
mod run;

mod gate;
mod jobs;
mod judging;
mod run;

mod plans;
mod simulation;
mod simulator;
mod statistics;
mod verdict;

mod plans;
mod simulation;
mod simulator;
mod standing;
mod statistics;

mod agents;
mod callers;
mod clouds;
mod conversations;
mod failover;
mod pairs;
mod responses;
mod stand_ins;

mod anthropic;
mod gateway;
mod limits;
mod pitfalls;
mod providers;
mod render;
mod selection;
mod streams;

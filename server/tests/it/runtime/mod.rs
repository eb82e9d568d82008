mod anthropic;
mod gateway;
mod limits;
mod pitfalls;
mod render;
mod selection;
mod streams;

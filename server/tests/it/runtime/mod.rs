mod anthropic;
mod gateway;
mod limits;
mod render;
mod selection;
mod streams;

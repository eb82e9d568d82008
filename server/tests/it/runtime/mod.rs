mod gateway;
mod limits;
mod render;
mod selection;

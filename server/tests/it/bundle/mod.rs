mod names;
mod push;
mod stored;

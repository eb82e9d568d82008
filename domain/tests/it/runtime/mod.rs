mod buckets;
mod gateway;
mod pins;
mod selection;
mod streams;
mod translation;

mod buckets;
mod faults;
mod gateway;
mod pins;
mod schemas;
mod selection;
mod streams;
mod translation;

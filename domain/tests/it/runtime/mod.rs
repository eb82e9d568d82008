mod buckets;
mod gateway;
mod pins;
mod selection;

mod counts;
mod enforcement;
mod job;
mod reading;
mod support;

mod calls;
mod custody;
mod guard;
mod pairs;
mod review;
mod scores;
mod shipping;
mod support;

mod alarms;
mod outcomes;
mod steps;
mod support;

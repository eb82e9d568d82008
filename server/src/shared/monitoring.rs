//! A key's monitors, ready to score.

use domain::Digest;
use domain::evaluation::{Monitor, Policy};
use engine::bundle::Bundle;

pub(crate) struct Monitoring {
    pub policy: Policy,
    /// Never empty.
    pub monitors: Vec<Monitor>,
    pub judge: Option<Bundle>,
}

impl Monitoring {
    pub fn of(policy: Policy) -> Option<Self> {
        let monitors = Some(policy.monitors()).filter(|monitors| !monitors.is_empty())?;
        let judge = policy.judge.as_ref().and_then(|judge| judge.bundle().ok());
        Some(Self { policy, monitors, judge })
    }

    /// The most calls to the judge that one answer takes.
    pub fn rubrics(&self) -> usize {
        self.monitors.iter().filter(|monitor| monitor.expect.rubric.is_some()).count()
    }

    /// Of all the monitors together.
    pub fn hash(&self) -> Digest {
        let lines = self.monitors.iter().map(|it| format!("{} {}\n", it.definition, it.name));
        Digest::of(lines.collect::<String>())
    }
}

//! Room and turns for the work that follows an answer. Each prompt has a lane of its own, so one
//! with a slow model or judge takes nothing from the others.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use domain::{PromptKey, Timestamp};
use parking_lot::Mutex;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::monitors::Scoring;
use crate::shared::Monitoring;

/// The memory that one prompt's copies may take while they wait or run.
const LANE_BYTES: usize = 16 << 20;
/// The same for all prompts together.
const ALL_BYTES: usize = 8 * LANE_BYTES;
/// What even the smallest copy counts as, which bounds their number too.
const SMALLEST_COPY: usize = 64 << 10;
const CONCURRENT_COPIES: usize = 4;
/// Checks cost no call, but each score is a row: so many answers at once, and then one in a while.
const CHECKED_AT_ONCE: u32 = 2000;
const CHECKED_EVERY: Duration = Duration::from_secs(10);
/// How long a cap that is used up is not asked about again.
const REST: Duration = Duration::from_secs(10);
/// After so many answers in a row without a score, the judge is tried on one copy in so many.
const JUDGE_IS_DOWN: (u32, u32) = (5, 10);
pub(super) const HOUR: Duration = Duration::from_hours(1);

pub(crate) struct Lanes {
    room: Arc<Semaphore>,
    lanes: Mutex<HashMap<PromptKey, Arc<Lane>>>,
}

pub(super) struct Lane {
    room: [Arc<Semaphore>; 2],
    pub turns: Semaphore,
    pace: Mutex<Pace>,
}

#[derive(Default)]
struct Pace {
    /// For the checks and for the judge, the time up to which their allowance is spent.
    spent_until: [Option<Timestamp>; 2],
    /// The cap that was found used up, and until when that is believed.
    capped: Option<(u32, Timestamp)>,
    /// The answers in a row that got no score from the judge, and the copies spared it since.
    unjudged: (u32, u32),
}

/// A copy's place in its lane, until this is dropped.
pub(super) type Place = Vec<OwnedSemaphorePermit>;

impl Default for Lanes {
    fn default() -> Self {
        Self { room: Arc::new(Semaphore::new(ALL_BYTES)), lanes: Mutex::default() }
    }
}

impl Lanes {
    pub(super) fn of(&self, key: &PromptKey) -> Arc<Lane> {
        let new = || Lane {
            room: [Arc::new(Semaphore::new(LANE_BYTES)), self.room.clone()],
            turns: Semaphore::new(CONCURRENT_COPIES),
            pace: Mutex::default(),
        };
        self.lanes.lock().entry(key.clone()).or_insert_with(|| Arc::new(new())).clone()
    }
}

impl Lane {
    /// None if there is no room. This is decided before there is an answer, so what is dropped
    /// says nothing of any version. A copy that is larger than the lane has it to itself.
    pub fn place(&self, bytes: impl FnOnce() -> usize) -> Option<Place> {
        if self.room.iter().any(|room| room.available_permits() < SMALLEST_COPY) {
            return None;
        }
        let bytes = bytes().clamp(SMALLEST_COPY, LANE_BYTES).try_into().ok()?;
        self.room.iter().map(|room| room.clone().try_acquire_many_owned(bytes).ok()).collect()
    }

    /// How an answer that is in no pair may be scored now, if at all. The judge's calls are spread
    /// over the day, an hour's worth at most at once.
    pub fn pace(&self, monitoring: &Monitoring, now: Timestamp) -> Option<Scoring> {
        let [checks, judge] = &mut self.pace.lock().spent_until;
        let take = |spent_until: &mut Option<Timestamp>, cost: Duration, ahead: Duration| {
            let from = spent_until.map_or(now, |until| until.max(now));
            let has_allowance = from < now + ahead;
            *spent_until = Some(if has_allowance { from + cost } else { from });
            has_allowance
        };
        let (rubrics, cap) = (monitoring.rubrics(), monitoring.policy.traffic.daily_call_cap);
        let cost = (24 * HOUR * rubrics as u32).checked_div(cap).filter(|_| rubrics > 0);
        if cost.is_some_and(|cost| take(judge, cost, HOUR)) {
            return Some(Scoring::All);
        }
        let has_checks = rubrics < monitoring.monitors.len();
        (has_checks && take(checks, CHECKED_EVERY, CHECKED_EVERY * CHECKED_AT_ONCE))
            .then_some(Scoring::Checks)
    }

    pub fn note_judged(&self, has_score: bool) {
        let (in_a_row, _) = &mut self.pace.lock().unjudged;
        *in_a_row = if has_score { 0 } else { in_a_row.saturating_add(1) };
    }

    /// Whether to drop a copy that only the judge could score, or its outage would use up the cap.
    pub fn spares_judge(&self) -> bool {
        let ((in_a_row, spared), (most, one_in)) = (&mut self.pace.lock().unjudged, JUDGE_IS_DOWN);
        *spared = if *in_a_row < most { 0 } else { (*spared + 1) % one_in };
        *spared > 0
    }

    /// Spares the request path its copies, once a pair has found the day's calls used up.
    pub fn note_capped(&self, cap: u32, now: Timestamp) {
        self.pace.lock().capped = Some((cap, now + REST));
    }

    pub fn is_capped(&self, cap: u32, now: Timestamp) -> bool {
        self.pace.lock().capped.is_some_and(|(found, until)| found == cap && now < until)
    }
}

//! What becomes of a copied request, once the user has their answer: the other versions answer it,
//! and monitors score them all. No tool that such an answer asks for is run.

use std::collections::HashMap;
use std::sync::Arc;

use axum::http::{HeaderMap, StatusCode};
use domain::Version;
use domain::evidence::{Package, Stage};
use domain::usage::Purpose;
use engine::bundle::Bundle;
use engine::protocol::Answer;

use super::allowance::{Caps, UsedUp};
use super::call::Served;
use super::monitors::{ScoredAnswer, Scoring};
use super::own_calls::Question;
use super::request::ReadyCall;
use super::shadow::{CopiedRequest, SampledCandidate, Shadows};
use crate::platform::{Error, Result};
use crate::shared::{Capture, Counter, SealReason};
use crate::store::{CallClaim, Spent};

/// Stands for a replay's id in the packages of a request's further answers.
const PAIR: &str = "PAIR";

struct ShadowRun<'a> {
    shadows: &'a Shadows,
    copy: &'a CopiedRequest,
    served: Served,
    /// Each version is asked and scored once, however many pairs it is in.
    answers: HashMap<Version, ScoredAnswer>,
    /// A request has one plain shadow id.
    has_shadow: bool,
}

impl Shadows {
    pub(super) fn start(self: &Arc<Self>, copy: Box<CopiedRequest>, served: Served) {
        copy.candidates.iter().for_each(|it| self.counters.add(&it.release, Counter::Sampled));
        let shadows = self.clone();
        self.runner.spawn(async move { ShadowRun::new(&shadows, &copy, served).run().await });
    }
}

impl<'a> ShadowRun<'a> {
    fn new(shadows: &'a Shadows, copy: &'a CopiedRequest, served: Served) -> Self {
        let id = Package::id_for(&copy.request.request_key, Stage::Decision);
        let answer =
            served.completion.clone().map(|it| ScoredAnswer::new(copy.served.clone(), it, id));
        let answers = answer.into_iter().map(|it| (copy.served.version().clone(), it)).collect();
        Self { shadows, copy, served, answers, has_shadow: false }
    }

    async fn run(mut self) {
        let (shadows, copy) = (self.shadows, self.copy);
        let stopping = &shadows.runner.stopping;
        let _turn = stopping.run_until_cancelled(copy.lane.turns.acquire()).await;
        for candidate in &copy.candidates {
            let ended = match stopping.run_until_cancelled(self.pair(candidate)).await {
                Some(Ok(why @ (Counter::Repeated | Counter::Dropped))) => {
                    vec![Counter::Skipped, why]
                }
                Some(Ok(ended @ (Counter::Run | Counter::Capped))) => vec![ended],
                // A stop also closes the sealer's queue, which is no fault of the version.
                _ if stopping.is_cancelled() => vec![Counter::Skipped],
                _ => vec![Counter::Failed],
            };
            shadows.count(&candidate.release, ended);
        }
        if let Some(Err(error)) = stopping.run_until_cancelled(self.score_served()).await {
            error.log();
        }
        for (version, has_score) in
            self.answers.iter().filter_map(|(it, answer)| Some((it, answer.is_judged?)))
        {
            copy.lane.note_judged(has_score);
            let place =
                (copy.request.prompt_key.clone(), copy.request.scope.clone(), version.clone());
            shadows.count(&place, (!has_score).then_some(Counter::Unjudged));
        }
    }

    /// An outage gives no pair, as in a suite. Those are the guard's to count.
    async fn pair(&mut self, candidate: &SampledCandidate) -> Result<Counter> {
        let (Shadows { monitors, calls, clock, database, .. }, copy) = (self.shadows, self.copy);
        let (monitoring, sides) =
            (copy.monitoring.as_deref(), candidate.sides.each_ref().map(|it| &**it));
        let mut input = None;
        if let Some(monitoring) = monitoring {
            if self.served.failed
                && sides.iter().any(|side| side.version() == copy.served.version())
            {
                return Ok(Counter::Failed);
            }
            if monitors
                .has_pair(monitoring, sides, *input.insert(monitors.input_of(sides, &copy.input)?))
                .await?
            {
                return Ok(Counter::Repeated);
            }
            if monitoring.rubrics() == monitoring.monitors.len() && copy.lane.spares_judge() {
                return Ok(Counter::Dropped);
            }
        }
        let mut unasked = Vec::new();
        for bundle in candidate.sides.iter().take(if monitoring.is_some() { 2 } else { 1 }) {
            if !self.answers.contains_key(bundle.version()) {
                let question =
                    Question::new(bundle, &copy.input, Purpose::Shadow, &copy.request.request_key);
                unasked.push((bundle, calls.own_request(question, false)?));
            }
        }
        let traffic = monitoring.map(|it| it.policy.traffic.daily_call_cap);
        let most = monitoring.map_or(0, |it| unasked.len() + 2 * it.rubrics());
        let claim = CallClaim { at: clock.now(), calls: most, alone: false };
        let shadow = candidate.shadow_cap.map(|cap| (&candidate.release, cap));
        if let Some(used_up) =
            (Caps { key: &copy.request.prompt_key, traffic, shadow }).claim(database, claim).await?
        {
            if let Some(cap) = traffic.filter(|_| used_up == UsedUp::Traffic) {
                copy.lane.note_capped(cap, claim.at);
            }
            return Ok(Counter::Capped);
        }

        let mut spent = Spent::default();
        for (bundle, request) in unasked {
            let answer = self.ask(bundle, request).await.inspect_err(Error::log).ok().flatten();
            let (answer, dollars) = answer.unzip();
            if monitoring.is_some() {
                spent.count(dollars.flatten());
            }
            let Some(answer) = answer else {
                monitors.settle(&copy.request, claim, spent).await?.0.commit().await?;
                return Ok(Counter::Failed);
            };
            self.answers.insert(bundle.version().clone(), answer);
        }
        let [Some(ours), Some(theirs)] = self.answers.get_disjoint_mut(sides.map(Bundle::version))
        else {
            return Ok(Counter::Run);
        };
        if let Some(monitoring) = monitoring {
            let (how, what) = ((monitoring, Scoring::All), (&copy.request, &copy.input));
            monitors.score(how, what, theirs, None, &mut spent).await;
            monitors.score(how, what, ours, Some(theirs), &mut spent).await;
        }
        self.served.seal(self.shadows).await;
        monitors
            .keep_pair(monitoring, (&copy.request, input), [ours, theirs], (claim, spent))
            .await?;
        Ok(Counter::Run)
    }

    /// With its price. None unless the model answered, and any package is stored.
    async fn ask(
        &mut self,
        bundle: &Arc<Bundle>,
        request: ReadyCall,
    ) -> Result<Option<(ScoredAnswer, Option<f64>)>> {
        let (shadows, CopiedRequest { deployment, subject, input, served, .. }) =
            (self.shadows, self.copy);
        let capture = shadows.settings.evidence.capture_enabled.then(|| {
            let need = SealReason::Incidental;
            let capture = Capture::new(
                &deployment.registry,
                bundle,
                subject.clone(),
                Stage::Shadow,
                input,
                need,
            );
            let is_first = bundle.version() != served.version()
                && !std::mem::replace(&mut self.has_shadow, true);
            if is_first { capture } else { capture.asked_again(PAIR, shadows.clock.now()) }
        });
        let wants_package = capture.is_some();
        let mut call = request.start(&shadows.calls, capture);
        // What the provider refuses of one version alone is that version's fault, so it loses the pair.
        let is_refused = |status: StatusCode| {
            matches!(status.as_u16(), 400 | 413 | 422) && self.copy.monitoring.is_some()
        };
        let whole = call.ask_whole(&HeaderMap::new()).await.ok();
        let answer = whole.and_then(|it| it.answer.or(is_refused(it.status).then(Answer::default)));
        let package_id = call.seal().await?;
        let answer = answer.filter(|_| package_id.is_some() == wants_package);
        Ok(answer.map(|it| {
            let id = package_id.unwrap_or_default();
            (
                ScoredAnswer::new(bundle.clone(), it.completion(), id),
                shadows.calls.dollars(&call.route, it.usage),
            )
        }))
    }

    /// Scores the user's answer if no pair has, and adds it to its version's past.
    async fn score_served(&mut self) -> Result<()> {
        let (Shadows { monitors, clock, database, .. }, copy) = (self.shadows, self.copy);
        let answer = self
            .answers
            .get_mut(copy.served.version())
            .filter(|_| self.served.completion.is_some());
        let Some((monitoring, answer)) = copy.monitoring.as_deref().zip(answer) else {
            return Ok(());
        };
        if let Some(mut scoring) = copy.alone.filter(|_| answer.grades.is_empty()) {
            let mut claim = CallClaim { at: clock.now(), calls: 0, alone: true };
            if scoring == Scoring::All && copy.lane.spares_judge() {
                scoring = Scoring::Checks;
            }
            if scoring == Scoring::All {
                let (wanted, traffic) =
                    (CallClaim { calls: monitoring.rubrics(), ..claim }, monitoring.policy.traffic);
                let caps = Caps {
                    key: &copy.request.prompt_key,
                    traffic: Some(traffic.daily_call_cap),
                    shadow: None,
                };
                match caps.claim(database, wanted).await? {
                    None => claim = wanted,
                    Some(_) if monitoring.rubrics() == monitoring.monitors.len() => return Ok(()),
                    Some(_) => scoring = Scoring::Checks,
                }
            }
            let mut spent = Spent::default();
            monitors
                .score(
                    (monitoring, scoring),
                    (&copy.request, &copy.input),
                    answer,
                    None,
                    &mut spent,
                )
                .await;
            self.served.seal(self.shadows).await;
            let (mut tx, may_be_kept) = monitors.settle(&copy.request, claim, spent).await?;
            if may_be_kept {
                monitors.keep_scores(&mut tx, monitoring, &copy.request, answer).await?;
            }
            tx.commit().await?;
        }
        monitors.watch(monitoring, &copy.request, answer);
        Ok(())
    }
}

impl Served {
    /// So that a score leads to its answer. One that cannot be sealed is a gap, and is still scored.
    async fn seal(&mut self, shadows: &Shadows) {
        if let Some(capture) = self.unsealed.take() {
            shadows.calls.sealer.seal_finished(capture).await;
        }
    }
}

//! Storing a pair: both answers' scores, and its count in each monitor's test, all or nothing.

use domain::Digest;
use domain::evaluation::{Monitor, TestedVersion};
use domain::quality::{PairScore, PairSummary, PairTest, PairVerdict};
use domain::webhook::{Notification, WebhookEvent};
use engine::bundle::Bundle;
use engine::prepare::{PromptInput, prepare};

use super::monitors::{Monitors, ScoredAnswer};
use crate::platform::{Error, Result};
use crate::shared::Monitoring;
use crate::store::{self, CallClaim, ScoredRequest, Spent, StoredPair, Tx};

impl Monitors {
    /// Two requests have the same input if each version sends its model the same for both. So a
    /// variable that neither reads, such as a time, does not make an input new.
    pub(crate) fn input_of(&self, sides: [&Bundle; 2], input: &PromptInput) -> Result<Digest> {
        let mut sent = Vec::new();
        for bundle in sides {
            sent.push(prepare(bundle, input, &self.settings.limits)?.messages());
        }
        serde_json::to_vec(&(sent, input.parameters.get("tools")))
            .map(Digest::of)
            .map_err(Error::internal)
    }

    /// Keyed, so that the database alone cannot confirm a guess at what was asked.
    fn mark(&self, test: Digest, input: Digest) -> Digest {
        self.keys.derive(&format!("paired-input {test} {input}"))
    }

    /// Whether every monitor has counted a pair of this input.
    pub(crate) async fn has_pair(
        &self,
        monitoring: &Monitoring,
        sides: [&Bundle; 2],
        input: Digest,
    ) -> Result<bool> {
        let mut tx = self.database.read().await?;
        for monitor in &monitoring.monitors {
            if !store::pairs::has_mark(
                &mut tx,
                self.mark(new_test(monitor, sides).id(sides[0].key()), input),
            )
            .await?
            {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The candidate comes first. With no `input`, the pair enters no test. Returns whether every
    /// monitor has scored both answers.
    pub(crate) async fn keep_pair(
        &self,
        monitoring: Option<&Monitoring>,
        (request, input): (&ScoredRequest, Option<Digest>),
        answers: [&ScoredAnswer; 2],
        (claim, spent): (CallClaim, Spent),
    ) -> Result<bool> {
        let (mut tx, may_be_kept) = self.settle(request, claim, spent).await?;
        if !may_be_kept {
            return tx.commit().await.map(|()| true);
        }
        let (mut scores, mut is_whole) = (Vec::new(), true);
        if let Some((monitoring, input)) = monitoring.zip(input) {
            for answer in answers {
                self.keep_scores(&mut tx, monitoring, request, answer).await?;
            }
            for index in 0..monitoring.monitors.len() {
                scores.extend(
                    self.count_pair(&mut tx, (monitoring, index), (request, input), answers)
                        .await?,
                );
            }
            is_whole = scores.len() == monitoring.monitors.len();
        }
        let sides = answers.map(|it| (it.bundle.version().clone(), it.package_id.clone()));
        let [candidate, base] = answers.map(|answer| answer.completion.text.trim());
        let pair = StoredPair { request: request.clone(), sides, scores };
        let monitors = monitoring.filter(|_| is_whole).map(Monitoring::hash);
        store::pairs::put(&mut tx, &pair, monitors, candidate != base).await?;
        tx.commit().await.map(|()| is_whole)
    }

    async fn count_pair(
        &self,
        tx: &mut Tx,
        (Monitoring { policy, monitors, .. }, index): (&Monitoring, usize),
        (request, input): (&ScoredRequest, Digest),
        answers: [&ScoredAnswer; 2],
    ) -> Result<Option<PairScore>> {
        let (monitor, key) = (&monitors[index], &request.prompt_key);
        let new = new_test(monitor, answers.map(|answer| &*answer.bundle));
        let mut test = store::pairs::test(tx, new.id(key)).await?.unwrap_or_else(|| new.clone());
        (test.candidate, test.base, test.updated_at) = (new.candidate, new.base, self.clock.now());
        let was_worse = test.summary(&monitor.name, policy).verdict == PairVerdict::Worse;
        let values = answers.map(|answer| answer.value(index));
        let both = values[0].zip(values[1]);
        match both {
            Some(both) => {
                let is_new = store::pairs::set_mark(tx, self.mark(test.id(key), input)).await?;
                test.count(both.into(), is_new, policy);
            }
            None => {
                let why =
                    answers.iter().find_map(|answer| answer.grades.get(index)?.as_ref().err());
                test.miss(values.map(|value| value.is_none()), why.map_or("", String::as_str));
            }
        }
        store::pairs::put_test(tx, key, &test).await?;
        let PairSummary { name, base_version, count: pairs, won, lost, verdict, .. } =
            test.summary(&monitor.name, policy);
        if verdict == PairVerdict::Worse && !was_worse {
            let event = WebhookEvent::QualityRegression {
                monitor: name.clone(),
                base_version,
                pairs,
                won,
                lost,
            };
            self.outbox
                .notify(tx, &Notification::new(key, None, &test.candidate.prompt_version, event))
                .await?;
        }
        Ok(both.map(|(candidate, base)| PairScore {
            name,
            definition: monitor.definition,
            candidate,
            base,
        }))
    }
}

fn new_test(monitor: &Monitor, [candidate, base]: [&Bundle; 2]) -> PairTest {
    PairTest::new(TestedVersion::of(candidate), TestedVersion::of(base), monitor.definition)
}

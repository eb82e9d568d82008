//! Seeded traffic for the real guard: its counting, its tests and its moves. The `guard` bench
//! runs this at full size.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use domain::evaluation::{Guard, GuardPeriod, Policy, Promote, TestedVersion};
use domain::quality::{Baseline, PairTest, Sum};
use domain::rollout::{GuardMove, Observation, Rollout};
use domain::{Digest, Scope, ShortHash, Timestamp};
use engine::registry::{Assign, Plan, Share, State};
use engine::select::{Cause, Counted};

/// The guard looks after every failure, and otherwise once in this many requests.
const LOOK_EVERY: u64 = 50;

#[derive(Debug, Clone, Copy)]
pub struct Case {
    /// The mean failure rates. At 1, every request fails, whoever sends it.
    pub live: f64,
    pub canary: f64,
    /// How many stick to their arms. None draws each request.
    pub requesters: Option<usize>,
    pub steps: &'static [u8],
    pub promote: Promote,
    /// The part of the live arm's failures that the guard never hears of.
    pub unreported: f64,
    /// Multiplies both rates in the last third of the run.
    pub outage: f64,
    /// They come one a second.
    pub requests: u64,
    /// Only watched, at the first step's share.
    pub holds: bool,
    pub monitor: Option<Monitored>,
}

/// One monitor, which scores both versions' answers to every request.
#[derive(Debug, Clone, Copy)]
pub struct Monitored {
    /// The mean rates of wrong answers, which fail no request.
    pub live: f64,
    pub canary: f64,
    /// How often the judge takes a right answer for a wrong one, or the other way round.
    pub judge_error: f64,
    /// So many inputs come again and again, by Zipf's law, and each always gives the same pair.
    pub inputs: Option<usize>,
}

#[derive(Debug, Default)]
pub struct Results {
    pub runs: u64,
    /// For each run that ended so, the canary's requests by then, or with a monitor its pairs.
    /// A pause counts as a stop.
    pub stopped: Vec<u64>,
    pub promoted: Vec<u64>,
}

/// SplitMix64.
struct Random(u64);

struct Requester {
    /// The volume of this one and of all before it.
    reach: f64,
    /// Multiplies the arm's failure rate. Its mean is 1.
    proneness: f64,
    /// The first step whose share includes it.
    joins_at: usize,
}

impl Case {
    pub const fn new(live: f64, canary: f64) -> Self {
        Self {
            live,
            canary,
            requesters: None,
            steps: &[10, 25, 50],
            promote: Promote::Manual,
            unreported: 0.0,
            outage: 1.0,
            requests: 20_000,
            holds: false,
            monitor: None,
        }
    }

    pub const fn among(self, requesters: usize) -> Self {
        Self { requesters: Some(requesters), ..self }
    }

    /// Both versions fail 2% of the requests, and give wrong answers at these rates.
    pub const fn wrong(live: f64, canary: f64) -> Self {
        let monitor = Some(Monitored { live, canary, judge_error: 0.0, inputs: None });
        Self { monitor, ..Self::new(0.02, 0.02) }
    }

    pub fn judged(self, judge_error: f64, inputs: Option<usize>) -> Self {
        Self { monitor: self.monitor.map(|it| Monitored { judge_error, inputs, ..it }), ..self }
    }

    pub fn simulate(&self, runs: u64) -> Results {
        let mut results = Results { runs, ..Results::default() };
        for run in 0..runs {
            let seed = format!("{} {} {:?} {run}", self.live, self.canary, self.requesters);
            match self.run(&seed) {
                (State::Deprecated, requests) => results.stopped.push(requests),
                (State::Active, requests) => results.promoted.push(requests),
                // A canary that met nobody can fail nobody.
                (_, 0) => results.runs -= 1,
                _ => {}
            }
        }
        results
    }

    fn rules(&self) -> Guard {
        let steps = self.steps.iter().copied().map(Share::whole_percent).collect();
        let rules = Guard { steps, promote: self.promote, ..Guard::default() };
        match self.requesters {
            None => Guard { assign: Assign::PerRequest, ..rules },
            // The default would hold so few at the first step, and leave the later ones untested.
            Some(..=500) if !self.holds => {
                Guard { min_samples: 1, min_time: GuardPeriod(Duration::from_hours(1)), ..rules }
            }
            Some(_) => rules,
        }
    }

    /// The state in which the run leaves the version, and how many requests that answered.
    fn run(&self, seed: &str) -> (State, u64) {
        let (rules, mut random) = (self.rules(), Random::new(seed));
        let people = random.people(self.requesters.unwrap_or(0), &rules.steps, seed);
        let (mut rollout, mut marks, mut answered) = (start(&rules), HashSet::new(), 0);
        rollout.plan.holds = self.holds;
        let mut pairs = self.monitor.map(|monitor| Pairs::new(monitor, &people, &rules, seed));
        for number in 0..self.requests {
            let (share, request) = (rollout.step().share, name(number));
            let (canary, unit, seen, proneness) = match random.one_of(&people) {
                None => (random.chance(share.fraction()), request, Counted::Draw, 1.0),
                Some((index, who)) => {
                    let canary = who.joins_at <= rollout.current_step;
                    (canary, name(index as u64), Counted::Visit, who.proneness)
                }
            };
            let (id, at) = (rollout.plan.rollout_id, Timestamp::from_micros(0));
            let at = at + Duration::from_secs(number);
            let observed = Observation { rollout: id, share, canary, unit, request, at, seen };
            rollout.count(&observed, |mark| marks.insert(mark));
            answered += u64::from(canary);
            let is_lost = pairs.as_mut().is_some_and(|pairs| pairs.add(proneness));
            let rate = if canary { self.canary } else { self.live * (1.0 - self.unreported) };
            let outage = if number >= self.requests / 3 * 2 { self.outage } else { 1.0 };
            if random.chance(rate * proneness * outage) || rate >= 1.0 {
                let seen = Counted::Failure(random.cause());
                rollout.count(&Observation { seen, ..observed }, |mark| marks.insert(mark));
            } else if number % LOOK_EVERY != 0 && !is_lost {
                continue;
            }
            rollout.pairs = pairs.iter().map(|it| it.test.summary("right", &it.policy)).collect();
            let answered = pairs.as_ref().map_or(answered, |pairs| pairs.test.pairs());
            match rollout.next_move(&rules, at) {
                Some(GuardMove::Stop(..) | GuardMove::Pause(_)) => {
                    return (State::Deprecated, answered);
                }
                Some(GuardMove::Forward(request)) => match request.canary_percent {
                    Some(share) => rollout.enter(share, at),
                    None => return (request.target_release_status, answered),
                },
                Some(GuardMove::Ask(need, _)) => rollout.asked.push(need),
                None => {}
            }
        }
        (State::Canary, pairs.map_or(answered, |pairs| pairs.test.pairs()))
    }
}

struct Pairs {
    monitor: Monitored,
    /// Of the requesters' proneness over all requests, so that the rates are those that were asked for.
    mean_proneness: f64,
    policy: Policy,
    test: PairTest,
    seen: HashMap<usize, [f64; 2]>,
    random: Random,
}

impl Pairs {
    fn new(monitor: Monitored, people: &[Requester], rules: &Guard, seed: &str) -> Self {
        let before = std::iter::once(0.0).chain(people.iter().map(|who| who.reach));
        let weighted: f64 = people
            .iter()
            .zip(before)
            .map(|(who, before)| (who.reach - before) * who.proneness)
            .sum();
        let side = |name: &str| TestedVersion {
            prompt_version: name.parse().unwrap(),
            bundle_hash: Digest::of(name),
        };
        Self {
            monitor,
            mean_proneness: people.last().map_or(1.0, |last| weighted / last.reach),
            policy: Policy {
                guard: rules.clone(),
                ..Policy::from_yaml("monitors: { right: { regex: . } }").unwrap()
            },
            test: PairTest::new(side("v2"), side("v1"), Digest::of("right")),
            seen: HashMap::new(),
            random: Random::new(&format!("pairs {seed}")),
        }
    }

    /// Returns whether the canary lost the pair.
    fn add(&mut self, proneness: f64) -> bool {
        let Self { monitor, random, .. } = self;
        let mut scores = [monitor.canary, monitor.live].map(|rate| {
            let is_wrong = random.chance(rate * proneness / self.mean_proneness);
            f64::from(is_wrong == random.chance(monitor.judge_error))
        });
        let input = monitor.inputs.map(|count| (count as f64).powf(random.uniform()) as usize);
        let is_new = input.is_none_or(|input| !self.seen.contains_key(&input));
        if let Some(input) = input {
            scores = *self.seen.entry(input).or_insert(scores);
        }
        self.test.count(scores, is_new, &self.policy);
        is_new && scores[0] < scores[1]
    }
}

/// A live version, watched against its own past.
#[derive(Debug, Clone, Copy)]
pub struct Live {
    /// The mean rate of failures or wrong answers.
    pub rate: f64,
    /// That from the second day on. The run then ends at the first alarm.
    pub falls_to: Option<f64>,
    pub days: u64,
    /// Each day has 2,000 rounds of the watch.
    pub requests_a_round: u64,
}

impl Live {
    /// For each run, its alarms or, with a fall, the requests until the alarm.
    pub fn simulate(&self, runs: u64) -> Vec<u64> {
        (0..runs).filter_map(|run| self.run(&format!("{self:?} {run}"))).collect()
    }

    /// 500 unequal requesters send the traffic, and its rate swings by a quarter over each day.
    fn run(&self, seed: &str) -> Option<u64> {
        const ROUNDS: u64 = 2000;
        let (mut random, mut baseline, mut alarms) = (Random::new(seed), Baseline::default(), 0);
        let people = random.people(500, &[], seed);
        let prone: Vec<f64> =
            (0..1024).map(|_| random.one_of(&people).unwrap().1.proneness).collect();
        let swing = (0..ROUNDS)
            .map(|it| 1.0 + (it as f64 / ROUNDS as f64 * std::f64::consts::TAU).sin() / 4.0);
        let (mean, swing) = (prone.iter().sum::<f64>() / 1024.0, swing.collect::<Vec<_>>());
        for round in 0..self.days * ROUNDS {
            let fallen = self.falls_to.filter(|_| round >= ROUNDS);
            let rate = self.rate * swing[(round % ROUNDS) as usize] / mean;
            let mut fails = || {
                let usual = rate * prone[(random.uniform() * 1024.0) as usize];
                random.chance(fallen.unwrap_or(usual))
            };
            let bad = (0..self.requests_a_round).filter(|_| fails()).count() as f64;
            let now = Timestamp::from_micros(0) + Duration::from_millis(round * 43_200);
            if baseline.add(Sum { count: self.requests_a_round, bad }, now) {
                if fallen.is_some() {
                    return Some((round + 1 - ROUNDS) * self.requests_a_round);
                }
                alarms += 1;
            }
        }
        self.falls_to.is_none().then_some(alarms)
    }
}

impl Results {
    pub fn part(&self, ended: &[u64]) -> f64 {
        ended.len() as f64 / self.runs as f64
    }

    /// Over all runs, so None unless more than half of them ended this way.
    pub fn median(&self, ended: &[u64]) -> Option<u64> {
        let mut sorted = ended.to_vec();
        sorted.sort_unstable();
        sorted.get(self.runs as usize / 2).copied()
    }
}

/// A rollout that began at the start of 1970.
pub fn start(rules: &Guard) -> Rollout {
    let plan = Plan {
        rollout_id: name(0),
        steps: rules.steps.clone(),
        assign: rules.assign,
        max_latency_ms: None,
        started_by: "ada".to_owned(),
        started_at: Timestamp::from_micros(0),
        holds: false,
        waived_monitors: Vec::new(),
    };
    Rollout::new("triage".parse().unwrap(), Scope::global(), "v2".parse().unwrap(), plan)
}

pub fn name(number: u64) -> ShortHash {
    let mut bytes = [0; 32];
    bytes[..8].copy_from_slice(&number.to_le_bytes());
    Digest::from(bytes).short()
}

impl Random {
    fn new(seed: &str) -> Self {
        Self(Digest::of(seed).prefix())
    }
    /// Above 0 and below 1.
    fn uniform(&mut self) -> f64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        (((mixed ^ (mixed >> 31)) >> 12) as f64 + 0.5) / (1_u64 << 52) as f64
    }

    fn chance(&mut self, of: f64) -> bool {
        self.uniform() < of
    }

    fn normal(&mut self) -> f64 {
        (-2.0 * self.uniform().ln()).sqrt() * (std::f64::consts::TAU * self.uniform()).cos()
    }

    /// Failures of every cause give each of the guard's tests a chance to go wrong.
    fn cause(&mut self) -> Cause {
        Cause::all().nth((self.uniform() * Cause::all().len() as f64) as usize).unwrap()
    }

    /// Volumes are log-normal with σ = 1.5, so the busiest tenth sends over half of the requests.
    fn people(&mut self, count: usize, steps: &[Share], salt: &str) -> Vec<Requester> {
        let mut reach = 0.0;
        let person = |index: usize| {
            reach += (1.5 * self.normal()).exp();
            let joins_at = steps.partition_point(|step| !step.includes(salt, &index.to_string()));
            Requester { reach, proneness: self.normal().powi(2), joins_at }
        };
        (0..count).map(person).collect()
    }

    fn one_of<'a>(&mut self, people: &'a [Requester]) -> Option<(usize, &'a Requester)> {
        let drawn = people.last()?.reach * self.uniform();
        let index = people.partition_point(|who| who.reach < drawn);
        Some((index, &people[index]))
    }
}

//! Random commands, watched by an oracle that reads the registry's rows but none of its rules.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};

use domain::Timestamp;
use domain::evaluation::{GradeCounts, Policy, Summary};
use domain::release::{LiveRelease, ReviewVerdict, live_at};
use engine::bundle::Registered;
use engine::freeze::Library;
use engine::registry::State::*;
use engine::registry::{Release, Share, State};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use serde_json::json;

use crate::support::*;

const SCOPES: [&str; 3] = [GLOBAL, "staging", "acme"];
const VERSIONS: [&str; 4] = ["v1", "v2", "v3", "v4"];

type Name = &'static str;

/// The most that an evaluation entitles a version to.
#[derive(Debug, Clone, Copy, PartialEq, PartialOrd)]
enum Merit {
    Nothing,
    SmallCanary,
    Everything,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Manner {
    Plain,
    Waiver,
    Emergency,
}

/// Ada gives every command, but for the verdicts that name someone else.
#[derive(Debug, Clone)]
enum Command {
    Push(Name),
    Evaluate(Name, Merit),
    Move(Name, Name, State, u8, Manner),
    /// The next step up the ladder, without which few runs would get far.
    Advance(Name, Name, Manner),
    RollBack(Name, Option<Name>, Option<Name>),
    Archive(bool),
    /// `second-approver` and `emergency-waivers`.
    Policy(bool, bool),
    /// On one of the latest proposals, counted from the newest, whether or not it still waits.
    Decide(usize, ReviewVerdict, Name),
}

fn command() -> impl Strategy<Value = Command> {
    let (scope, version) = (|| select(&SCOPES[..]), || select(&VERSIONS[..]));
    let merit =
        select(&[Merit::Nothing, Merit::SmallCanary, Merit::Everything, Merit::Everything][..]);
    let state = select(&[Available, Shadow, Canary, Active, Deprecated, Retired][..]);
    let named = || proptest::option::of(version());
    let manner = || prop_oneof![6 => Just(Manner::Plain), 1 => Just(Manner::Waiver), 1 => Just(Manner::Emergency)];
    let verdict = select(
        &[
            ReviewVerdict::Approve,
            ReviewVerdict::Approve,
            ReviewVerdict::Approve,
            ReviewVerdict::Reject,
        ][..],
    );
    prop_oneof![
        1 => any::<(bool, bool)>().prop_map(|(two, emergencies)| Command::Policy(two, emergencies)),
        10 => (0..3_usize, verdict, select(&["ada", "bo", "bo"][..])).prop_map(|(n, v, by)| Command::Decide(n, v, by)),
        4 => version().prop_map(Command::Push),
        6 => (version(), merit).prop_map(|(v, merit)| Command::Evaluate(v, merit)),
        6 => (scope(), version(), state, 0..=100_u8, manner()).prop_map(|(s, v, to, n, m)| Command::Move(s, v, to, n, m)),
        24 => (scope(), version(), manner()).prop_map(|(s, v, m)| Command::Advance(s, v, m)),
        5 => (scope(), named(), named()).prop_map(|(s, from, to)| Command::RollBack(s, from, to)),
        1 => proptest::bool::weighted(0.2).prop_map(Command::Archive),
    ]
}

fn rows<'a>(world: &'a World, scope: &str, state: State) -> Vec<&'a Release> {
    let releases = world.prompt.registry.releases.iter();
    releases.filter(|row| row.scope.as_str() == scope && row.state == state).collect()
}

fn name(row: &Release) -> Name {
    VERSIONS.into_iter().find(|version| *version == row.version.as_str()).unwrap()
}

/// A move that someone asked for.
#[derive(Clone, Copy)]
struct Ask {
    scope: Name,
    version: Name,
    waives: bool,
}

#[derive(Default)]
struct Oracle {
    /// The policy as it was before the command.
    policy: Policy,
    /// The moves that wait, by their keys.
    asks: HashMap<String, Ask>,
    /// The move, if any, that this command's approval or allowed emergency may let through.
    permit: Option<Ask>,
    /// Scope and version of the running canaries that a waiver has moved.
    waived_canaries: HashSet<(Name, Name)>,
    marked: HashSet<Name>,
    approvals: usize,
    waivers: usize,
    policy_approvals: usize,
    merits: HashMap<Name, Merit>,
    first: Option<Name>,
    active: HashMap<Name, Name>,
    /// Scope and version, inherited or not.
    served: HashSet<(Name, Name)>,
    /// Scope, version and share.
    canaries: HashSet<(Name, Name, String)>,
    shares: HashMap<(Name, Name), Share>,
    /// What served each scope after each command.
    timeline: Vec<(Timestamp, Name, [Option<String>; 2])>,
    promotions: usize,
    rollbacks: usize,
}

impl Oracle {
    fn merit(&self, version: Name) -> Merit {
        self.merits.get(version).copied().unwrap_or(Merit::Nothing)
    }

    fn permit_for(&self, scope: Name, version: Name) -> Option<Ask> {
        self.permit.filter(|ask| (ask.scope, ask.version) == (scope, version))
    }

    /// Whether a version that lacks the merit for its move was let through by a waiver.
    fn waived(&mut self, scope: Name, version: Name) -> bool {
        self.waivers += 1;
        self.marked.insert(version);
        self.permit_for(scope, version).is_some_and(|ask| ask.waives)
    }

    fn observe_production(&mut self, scope: Name, version: Name) {
        if self.policy.second_approver {
            self.approvals += 1;
            assert!(
                self.permit_for(scope, version).is_some(),
                "{version} had one admin in {scope}"
            );
        }
    }

    fn observe_policy(&mut self, world: &World, command: &Command) {
        let (old, new) = (&self.policy, &world.prompt.measurements.policy);
        if (old.second_approver && old != new)
            || (!old.allows_emergency_waivers() && new.allows_emergency_waivers())
        {
            self.policy_approvals += 1;
            assert!(
                matches!(command, Command::Decide(_, ReviewVerdict::Approve, "bo")),
                "{old:?} fell"
            );
        }
        self.policy.clone_from(new);
    }

    fn observe(&mut self, world: &World, command: &Command) {
        let mut canaries = HashSet::new();
        for scope in SCOPES {
            for state in [Active, Canary, Shadow] {
                assert!(rows(world, scope, state).len() <= 1, "two {state} in {scope}");
            }
            self.observe_active(world, scope, command);
            if let Some(row) = rows(world, scope, Canary).pop() {
                let share = row.canary.as_ref().unwrap().percent;
                let canary = (scope, name(row), share.to_string());
                let needed =
                    if share > Share::HALF { Merit::Everything } else { Merit::SmallCanary };
                let (version, is_new) = (name(row), !self.canaries.contains(&canary));
                let covered =
                    share <= Share::HALF && self.waived_canaries.contains(&(scope, version));
                let earned = !is_new || self.merit(version) >= needed || covered;
                assert!(earned || self.waived(scope, version), "{canary:?} skipped the gate");
                if !earned {
                    self.waived_canaries.insert((scope, version));
                }
                let had = self.shares.insert((scope, version), share);
                if had.is_none_or(|had| share > had) {
                    self.observe_production(scope, version);
                }
                assert!(self.active.contains_key(scope), "{canary:?} has no ACTIVE beside it");
                canaries.insert(canary);
            }
            let serving: [Option<&str>; 2] = world.serving(scope).into();
            assert_eq!(serving[0], self.active.get(scope).copied());
            let archived = world.prompt.registry.archived;
            let live = serving.map(|version| version.filter(|_| !archived).map(String::from));
            self.timeline.push((world.now, scope, live));
        }
        self.waived_canaries.retain(|&(scope, version)| world.state(scope, version) == Canary);
        self.shares.retain(|&(scope, version), _| world.state(scope, version) == Canary);
        self.canaries = canaries;
        self.observe_policy(world, command);
        self.permit = None;
    }

    fn observe_active(&mut self, world: &World, scope: Name, command: &Command) {
        let own = rows(world, scope, Active).pop();
        let before = self.active.get(scope).copied();
        let Some(now) = own.or(rows(world, GLOBAL, Active).pop()).map(name) else {
            return assert_eq!(before, None, "nothing serves {scope} any more");
        };
        if own.is_some() && before != Some(now) {
            let evaluated = self.merit(now) == Merit::Everything;
            let earned = if matches!(command, Command::RollBack(..)) {
                self.rollbacks += 1;
                self.served.contains(&(scope, now))
            } else if before.is_none() {
                self.observe_production(scope, now);
                *self.first.get_or_insert(now) == now || evaluated || self.waived(scope, now)
            } else {
                self.promotions += 1;
                self.observe_production(scope, now);
                (evaluated || self.waived(scope, now))
                    && self.canaries.iter().any(|(s, v, _)| (*s, *v) == (scope, now))
            };
            assert!(earned, "{now} skipped the gate in {scope}");
        }
        self.active.insert(scope, now);
        self.served.insert((scope, now));
    }
}

fn ask(world: &mut World, oracle: &mut Oracle, ask: Ask, to: State, percent: u8, manner: Manner) {
    let fields = json!({
        "canaryPercent": (to == Canary).then_some(percent), "rationale": "Why not",
        "waive": manner == Manner::Waiver, "emergency": manner == Manner::Emergency,
    });
    oracle.permit =
        (manner == Manner::Emergency && oracle.policy.allows_emergency_waivers()).then_some(ask);
    let receipt = world.ask_with(ask.scope, ask.version, to, fields);
    if let Some(key) = receipt.execution_key.filter(|_| !receipt.applied) {
        oracle.asks.entry(key).or_insert(ask);
    }
}

fn decide(world: &mut World, oracle: &mut Oracle, age: usize, verdict: ReviewVerdict, by: Name) {
    let Some(proposal) = world.prompt.proposals.iter().rev().nth(age) else { return };
    let key = proposal.execution_key.clone();
    if (verdict, by) == (ReviewVerdict::Approve, "bo") {
        oracle.permit = oracle.asks.get(&key).copied();
    }
    if world.decide(&key, verdict, by).refusals.is_empty() {
        oracle.asks.remove(&key);
    }
}

fn run(world: &mut World, oracle: &mut Oracle, command: &Command, bundles: &[Registered]) {
    let pushed = |version| world.prompt.version(&parse(version)).is_ok();
    match *command {
        Command::Push(version) => {
            let index = VERSIONS.iter().position(|known| *known == version).unwrap();
            world.register(bundles[index].clone());
        }
        Command::Evaluate(version, merit) if pushed(version) => {
            let failed = usize::from(merit == Merit::SmallCanary);
            let quality = score(if merit == Merit::Nothing { 10 } else { 20 });
            world.evaluate(
                version,
                Summary { injection: GradeCounts { failed, ..GradeCounts::default() }, ..quality },
            );
            oracle.merits.insert(version, merit);
        }
        Command::Move(scope, version, to, percent, manner) if pushed(version) => {
            let waives = manner != Manner::Plain;
            ask(world, oracle, Ask { scope, version, waives }, to, percent, manner);
        }
        Command::Advance(scope, version, manner) if pushed(version) => {
            let next = match world.state(scope, version) {
                Available if oracle.active.contains_key(scope) => Shadow,
                Shadow | Deprecated => Canary,
                _ => Active,
            };
            let waives = manner != Manner::Plain;
            ask(world, oracle, Ask { scope, version, waives }, next, 10, manner);
        }
        Command::RollBack(scope, from, to) => {
            world
                .roll_back(json!({ "registryScope": scope, "fromVersion": from, "toVersion": to }));
        }
        Command::Policy(second_approver, emergency_waivers) => {
            let policy = world.prompt.measurements.policy.clone();
            world.push_policy(Policy {
                second_approver,
                emergency_waivers: Some(emergency_waivers),
                ..policy
            });
        }
        Command::Decide(age, verdict, by) => decide(world, oracle, age, verdict, by),
        Command::Archive(archived) => world.set_archived(archived),
        Command::Evaluate(..) | Command::Move(..) | Command::Advance(..) => {}
    }
}

#[test]
fn no_sequence_of_commands_breaks_the_rules_of_the_registry() {
    let bundles = VERSIONS.map(|version| {
        let draft = draft(&format!("---\n{COMPLETE}\n---\n{version}"));
        Registered::Runnable(draft.freeze(&Library::default(), &note(version)).unwrap().into())
    });
    let mut runner = TestRunner::new(Config {
        cases: 400,
        rng_seed: RngSeed::Fixed(20_261_017),
        failure_persistence: None,
        ..Config::default()
    });
    let seen = RefCell::new([0; 5]);
    let outcome = runner.run(&proptest::collection::vec(command(), 0..200), |commands| {
        let (mut world, mut oracle) = (World::new(), Oracle::default());
        for command in &commands {
            run(&mut world, &mut oracle, command, &bundles);
            oracle.observe(&world, command);
        }
        for (at, scope, expected) in &oracle.timeline {
            let live = live_at(&parse(KEY), &world.history, &parse(scope), *at);
            let version = |release: Option<LiveRelease>| Some(release?.prompt_version.to_string());
            prop_assert_eq!(&[live.active, live.canary].map(version), expected, "{} {}", scope, at);
        }
        for row in world.prompt.board(None) {
            let marked = oracle.marked.contains(row.bundle_version.as_str());
            prop_assert!(
                !marked || !row.waivers.is_empty(),
                "{} lost its mark",
                row.bundle_version
            );
        }
        let Oracle { promotions, rollbacks, approvals, waivers, policy_approvals, .. } = oracle;
        let counts = [promotions, rollbacks, approvals, waivers, policy_approvals];
        seen.borrow_mut().iter_mut().zip(counts).for_each(|(sum, count)| *sum += count);
        Ok(())
    });
    outcome.unwrap();
    // A registry that refused everything would break no rule either.
    let seen = seen.into_inner();
    assert!(seen[0] > 100 && seen.iter().all(|&count| count > 30), "{seen:?}");
}

//! Random commands, watched by an oracle that reads the registry's rows but none of its rules.

use std::cell::Cell;
use std::collections::{HashMap, HashSet};

use domain::Timestamp;
use domain::bundle::{Library, Registered};
use domain::evaluation::{Summary, Tally};
use domain::release::State::{self, *};
use domain::release::{LiveRelease, Release, Share, live_at};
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

#[derive(Debug, Clone)]
enum Command {
    Push(Name),
    Evaluate(Name, Merit),
    Move(Name, Name, State, u8),
    /// The next step up the ladder, without which few runs would get far.
    Advance(Name, Name),
    RollBack(Name, Option<Name>, Option<Name>),
    Archive(bool),
}

fn command() -> impl Strategy<Value = Command> {
    let (scope, version) = (|| select(&SCOPES[..]), || select(&VERSIONS[..]));
    let merit =
        select(&[Merit::Nothing, Merit::SmallCanary, Merit::Everything, Merit::Everything][..]);
    let state = select(&[Available, Shadow, Canary, Active, Deprecated, Retired][..]);
    let named = || proptest::option::of(version());
    prop_oneof![
        4 => version().prop_map(Command::Push),
        6 => (version(), merit).prop_map(|(v, merit)| Command::Evaluate(v, merit)),
        6 => (scope(), version(), state, 0..=100_u8).prop_map(|(s, v, to, n)| Command::Move(s, v, to, n)),
        24 => (scope(), version()).prop_map(|(s, v)| Command::Advance(s, v)),
        5 => (scope(), named(), named()).prop_map(|(s, from, to)| Command::RollBack(s, from, to)),
        1 => proptest::bool::weighted(0.2).prop_map(Command::Archive),
    ]
}

fn rows<'a>(world: &'a World, scope: &str, state: State) -> Vec<&'a Release> {
    let releases = world.dossier.registry.releases.iter();
    releases.filter(|row| row.scope.as_str() == scope && row.state == state).collect()
}

fn name(row: &Release) -> Name {
    VERSIONS.into_iter().find(|version| *version == row.version.as_str()).unwrap()
}

#[derive(Default)]
struct Oracle {
    merits: HashMap<Name, Merit>,
    first: Option<Name>,
    active: HashMap<Name, Name>,
    /// Scope and version, inherited or not.
    served: HashSet<(Name, Name)>,
    /// Scope, version and share.
    canaries: HashSet<(Name, Name, String)>,
    /// What served each scope after each command.
    timeline: Vec<(Timestamp, Name, [Option<String>; 2])>,
    promotions: usize,
    rollbacks: usize,
}

impl Oracle {
    fn merit(&self, version: Name) -> Merit {
        self.merits.get(version).copied().unwrap_or(Merit::Nothing)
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
                let earned = self.canaries.contains(&canary) || self.merit(name(row)) >= needed;
                assert!(earned, "{canary:?} skipped the gate");
                assert!(self.active.contains_key(scope), "{canary:?} has no ACTIVE beside it");
                canaries.insert(canary);
            }
            let serving: [Option<&str>; 2] = world.serving(scope).into();
            assert_eq!(serving[0], self.active.get(scope).copied());
            let archived = world.dossier.registry.archived;
            let live = serving.map(|version| version.filter(|_| !archived).map(String::from));
            self.timeline.push((world.now, scope, live));
        }
        self.canaries = canaries;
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
                *self.first.get_or_insert(now) == now || evaluated
            } else {
                self.promotions += 1;
                evaluated && self.canaries.iter().any(|(s, v, _)| (*s, *v) == (scope, now))
            };
            assert!(earned, "{now} skipped the gate in {scope}");
        }
        self.active.insert(scope, now);
        self.served.insert((scope, now));
    }
}

fn run(world: &mut World, oracle: &mut Oracle, command: &Command, bundles: &[Registered]) {
    let pushed = |version| world.dossier.version(&parse(version)).is_ok();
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
                Summary { injection: Tally { failed, ..Tally::default() }, ..quality },
            );
            oracle.merits.insert(version, merit);
        }
        Command::Move(scope, version, to, percent) if pushed(version) => {
            let percent = (to == Canary).then_some(percent);
            world.ask_with(scope, version, to, json!({ "canaryPercent": percent }));
        }
        Command::Advance(scope, version) if pushed(version) => {
            let next = match world.state(scope, version) {
                Available if oracle.active.contains_key(scope) => Shadow,
                Shadow | Deprecated => Canary,
                _ => Active,
            };
            world.ask(scope, version, next);
        }
        Command::RollBack(scope, from, to) => {
            world
                .roll_back(json!({ "registryScope": scope, "fromVersion": from, "toVersion": to }));
        }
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
        cases: 150,
        rng_seed: RngSeed::Fixed(20_261_017),
        failure_persistence: None,
        ..Config::default()
    });
    let (promotions, rollbacks) = (Cell::new(0), Cell::new(0));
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
        promotions.set(promotions.get() + oracle.promotions);
        rollbacks.set(rollbacks.get() + oracle.rollbacks);
        Ok(())
    });
    outcome.unwrap();
    // A registry that refused everything would break no rule either.
    assert!(promotions.get() > 100 && rollbacks.get() > 30, "{promotions:?} {rollbacks:?}");
}

use std::time::Duration;

use domain::evidence::EntryStatus::{Altered, DeletedByPolicy, Intact, Missing};
use domain::evidence::{
    Checkpoint, Deletion, EntryFinding, EntryStatus, Fact, Frontier, Leaf, LogKey, Verification,
    Verifier,
};
use domain::{InputError, Timestamp};
use serde_json::{Value, json};

use super::package::{SALT, answered, seal};
use crate::support::*;

fn key() -> LogKey {
    LogKey::new(&[1; 32])
}

/// The entries of an export.
#[derive(Clone)]
struct Log(Vec<Value>);

impl Log {
    fn of(requests: &[&str]) -> Self {
        let entry = |(index, request): (usize, &&str)| {
            let package = answered(request, json!({}), "bug");
            let (leaf, payload) = seal(&package);
            json!({
                "type": "entry", "index": index, "leaf": json!(leaf).to_string(),
                "salt": SALT, "payload": payload, "columns": package.columns(),
            })
        };
        Self(requests.iter().enumerate().map(entry).collect())
    }

    fn lose(&mut self, index: usize) {
        let entry = &mut self.0[index];
        *entry = json!({ "type": "entry", "index": index, "leaf": entry["leaf"] });
    }

    fn expire(&mut self, index: usize, up_to: Timestamp) {
        self.lose(index);
        let fact = Fact::Deletion {
            of: vec![index as u64],
            cause: Deletion::Retention,
            up_to: Some(up_to),
            actor: None,
            reason: String::new(),
        };
        let leaf = json!(Leaf::new(noon(), fact)).to_string();
        self.0.push(json!({ "type": "entry", "index": self.0.len(), "leaf": leaf }));
    }

    fn checkpoint(&self) -> Checkpoint {
        let mut tree = Frontier::default();
        self.0.iter().for_each(|entry| drop(tree.push(entry["leaf"].as_str().unwrap())));
        (&tree).into()
    }

    fn export_under(&self, signed: Checkpoint, selection: Value) -> String {
        let origin = key().public().origin().to_owned();
        let header =
            json!({ "type": "header", "format": 1, "origin": origin, "selection": selection });
        let last = json!({ "type": "checkpoint", "note": key().sign(signed) });
        [&[header], &self.0[..], &[last]].concat().iter().map(|line| format!("{line}\n")).collect()
    }

    fn export(&self) -> String {
        self.export_under(self.checkpoint(), json!({}))
    }
}

type Standings = Vec<(u64, EntryStatus)>;

fn verify(export: &str, since: Option<&Log>) -> Result<(Verification, Standings), InputError> {
    let (key, mut found) = (key(), Vec::new());
    let note = |finding: EntryFinding| found.push((finding.index, finding.status));
    let mut verifier = Verifier::new(key.public(), since.map(Log::checkpoint), note);
    export.lines().try_for_each(|line| verifier.read(line))?;
    let result = verifier.finish()?;
    found.sort_by_key(|(index, _)| *index);
    Ok((result, found))
}

#[track_caller]
fn assert_standings(export: &str, verified: bool, expected: &[(u64, EntryStatus)]) {
    let (result, found) = verify(export, None).unwrap();
    assert_eq!((result.verified, found.as_slice()), (verified, expected), "{result:?}");
}

#[track_caller]
fn assert_fault(export: &str, since: Option<&Log>, part: &str) {
    let (result, _) = verify(export, since).unwrap();
    assert!(!result.verified);
    assert_says(result.faults.join("\n"), part);
}

#[test]
fn each_entry_is_intact_deleted_by_policy_missing_or_altered() {
    let mut log = Log::of(&["a", "b", "c", "d"]);
    log.expire(1, noon());
    let mut expected = [(0, Intact), (1, DeletedByPolicy), (2, Intact), (3, Intact)];
    assert_standings(&log.export(), true, &expected);

    log.lose(2);
    log.0[3]["payload"] = log.0[3]["payload"].as_str().unwrap().replace("u7", "u8").into();
    (expected[2].1, expected[3].1) = (Missing, Altered);
    assert_standings(&log.export(), false, &expected);
}

#[test]
fn every_column_must_be_the_packages_own() {
    let log = Log::of(&["a"]);
    for (column, value) in [
        ("userKey", Value::Null),
        ("capturedAt", json!("2020-01-01T00:00:00Z")),
        ("version", json!("v2")),
        ("decision", json!("feature")),
    ] {
        let mut log = log.clone();
        log.0[0]["columns"][column] = value;
        assert_standings(&log.export(), false, &[(0, Altered)]);
    }
}

#[test]
fn retention_does_not_account_for_a_package_that_had_not_expired() {
    let mut log = Log::of(&["a"]);
    log.expire(0, noon() - Duration::from_micros(1));
    assert_standings(&log.export(), false, &[(0, Missing)]);
}

#[test]
fn a_payload_with_no_salt_is_not_passed_over() {
    let mut log = Log::of(&["a"]);
    log.expire(0, noon());
    log.0[0]["payload"] = "made up".into();
    assert_standings(&log.export(), false, &[(0, Altered)]);
}

#[test]
fn only_what_is_selected_must_bring_its_payload() {
    let mut log = Log::of(&["a"]);
    log.lose(0);
    let tick = Duration::from_micros(1);
    for (selection, selected) in [
        (json!({ "from": noon(), "to": noon(), "promptKey": KEY, "requestKeys": ["a"] }), true),
        (json!({ "from": noon() + tick }), false),
        (json!({ "to": noon() - tick }), false),
        (json!({ "promptKey": "other" }), false),
        (json!({ "requestKeys": ["b"] }), false),
    ] {
        let expected: &[_] = if selected { &[(0, Missing)] } else { &[] };
        assert_standings(&log.export_under(log.checkpoint(), selection), !selected, expected);
    }
}

#[test]
fn the_selection_is_shown_so_that_a_reader_can_check_it() {
    let log = Log::of(&[]);
    let export = log.export_under(log.checkpoint(), json!({ "requestKeys": ["a", "b\nVERIFIED"] }));
    let shown = verify(&export, None).unwrap().0.selection.to_string();
    assert_eq!(shown, r"request `a`, `b\nVERIFIED`");
}

#[test]
fn removed_reordered_and_cut_entries_do_not_give_the_signed_root() {
    let log = Log::of(&["a", "b", "c", "d"]);
    let export = |order: &[usize]| {
        let kept = Log(order.iter().map(|&index| log.0[index].clone()).collect());
        kept.export_under(log.checkpoint(), json!({}))
    };
    let without_two = [(0, Intact), (1, Missing), (2, Missing), (3, Intact)];
    assert_standings(&export(&[0, 3]), false, &without_two);
    assert_fault(&export(&[0, 2, 1, 3]), None, "altered or reordered");
    assert_fault(&export(&[0, 1, 2]), None, "covers 4 entries, but there are 3");

    let mut wild = log.clone();
    wild.0[3]["index"] = u64::MAX.into();
    assert!(!verify(&wild.export(), None).unwrap().0.verified);
}

#[test]
fn only_an_earlier_checkpoint_shows_that_the_keys_holder_cut_or_rewrote_the_log() {
    let earlier = Log::of(&["a", "b", "c"]);
    for honest in [&earlier, &Log::of(&["a", "b", "c", "d", "e"])] {
        assert!(verify(&honest.export(), Some(&earlier)).unwrap().0.verified);
    }
    for (requests, fault) in [
        (&["a", "b"][..], "the log was cut"),
        (&["a", "x", "c"], "the log was rewritten"),
        (&["a", "b", "x", "c"], "the log was rewritten"),
    ] {
        let export = Log::of(requests).export();
        assert!(verify(&export, None).unwrap().0.verified);
        assert_fault(&export, Some(&earlier), fault);
    }
}

#[test]
fn an_export_cut_anywhere_is_refused() {
    let export = Log::of(&["a", "b"]).export();
    let header = export.find('\n').unwrap();
    let line_ends = export.trim_end().match_indices('\n').map(|(at, _)| at);
    for end in (header..export.len() - 1).step_by(37).chain(line_ends).chain([0]) {
        let start = &export[..export.floor_char_boundary(end)];
        assert_says(verify(start, None).unwrap_err(), "truncated");
    }
}

#[test]
fn a_foreign_export_is_refused_with_its_cause() {
    let (log, stranger) = (Log::of(&["a"]), LogKey::new(&[2; 32]));
    let export = log.export();
    for (text, cause) in [
        (export.replace(key().public().origin(), stranger.public().origin()), "another log"),
        (export.replacen(r#""format":1"#, r#""format":4"#, 1), "newer promptgate"),
        (export.repeat(2), "two exports joined"),
        ("name,age\n".to_owned(), "not a promptgate evidence export"),
    ] {
        assert_says(verify(&text, None).unwrap_err(), cause);
    }
    let [ours, theirs] = [key(), stranger].map(|key| json!(key.sign(log.checkpoint())).to_string());
    assert_fault(&export.replace(&ours, &theirs), None, "not signed by this key");
}

proptest::proptest! {
    #![proptest_config(crate::fuzz::config(300))]

    #[test]
    fn a_damaged_export_verifies_only_if_its_entries_are_as_they_were(damage in crate::fuzz::damage()) {
        let sound = Log::of(&["r1", "r2"]).export();
        let damaged = damage.to(&sound);
        let sealed = |export: &str| -> Vec<Value> {
            let lines = export.lines().filter_map(|line| line.trim_start_matches('\u{feff}').parse::<Value>().ok());
            lines.map(|line| json!([line["leaf"], line["salt"], line["payload"]])).collect()
        };
        if verify(&damaged, None).is_ok_and(|(result, _)| result.verified) {
            proptest::prop_assert_eq!(sealed(&damaged), sealed(&sound));
        }
    }
}

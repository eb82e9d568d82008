//! RENDER_MATCH: renders the sealed input again, and compares that with what was sent.

use engine::prepare::prepare_text;
use engine::prompt::Facts;
use engine::protocol::{Protocol, Upstream};
use serde_json::json;
use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::result::Findings;
use super::sent::passages_of;
use super::{Check, Passage, SealedParts};
use crate::{Limits, Object};

const CHECK: Check = Check::RenderMatch;
/// A diff takes quadratic time, so in longer texts only the first difference is shown.
const DIFFED_ITEMS: usize = 2000;

pub(super) fn check(
    sealed: &SealedParts<'_>,
    facts: Option<Facts>,
    limits: &Limits,
    report: &mut Findings,
) {
    let Ok((prepared, _)) = prepare_text(sealed.bundle, &sealed.input, facts, limits) else {
        report.unverifiable(CHECK, "the sealed input does not render within this server's limits");
        return;
    };
    let Some(provider) = sealed.package.protocol else {
        let expected = passages_of(&json!({ "messages": prepared.messages() }));
        return compare(&expected, sealed.sent, report);
    };
    // An early package does not name the caller's protocol, which decides how its turns were read.
    let other = if provider == Protocol::OpenAi { Protocol::Anthropic } else { Protocol::OpenAi };
    let callers = sealed.input.protocol.map_or(vec![provider, other], |caller| vec![caller]);
    let renders = callers.into_iter().filter_map(|caller| {
        let upstream = Upstream::new(sealed.bundle, &prepared, Object::new(), caller, provider);
        Some(passages_of(&json!(upstream.ok()?)))
    });
    let mut first = None;
    for render in renders {
        if render == sealed.sent {
            return compare(&render, sealed.sent, report);
        }
        first.get_or_insert(render);
    }
    compare(&first.unwrap_or_default(), sealed.sent, report);
}

fn compare(expected: &[Passage], sent: &[Passage], report: &mut Findings) {
    let [old, new] = [expected, sent].map(|passages| {
        passages.iter().map(|it| (it.role.as_str(), it.text.as_str())).collect::<Vec<_>>()
    });
    let changes = differences(&old, &new);
    let changed = changes.iter().filter(|(_, _, new)| new.is_some()).count();
    (changed..sent.len()).for_each(|_| report.matched(CHECK));
    for (index, old, new) in changes {
        report.message = index;
        match (old, new) {
            (Some(old), Some(new)) if old.0 == new.0 => compare_lines(old.1, new.1, report),
            (Some((old, _)), Some((new, _))) => {
                let found = report.mismatch(CHECK, "the message was sent under another role");
                found.on_line(1).expected(old).actual(new);
            }
            (Some((_, text)), None) => {
                report.mismatch(CHECK, "a message of the bundle was not sent").expected(text);
            }
            (None, _) => _ = report.mismatch(CHECK, "the bundle makes no such message").on_line(1),
        }
    }
}

fn compare_lines(expected: &str, sent: &str, report: &mut Findings) {
    let [old, new] = [expected, sent].map(|text| text.split('\n').collect::<Vec<_>>());
    for (index, old, new) in differences(&old, &new) {
        let why = match (old, new) {
            (Some(_), Some(_)) => "the line differs from what the bundle makes of the input",
            (Some(_), None) => "a line that the bundle makes is missing here",
            (None, _) => "the bundle makes no such line here",
        };
        report.mismatch(CHECK, why).on_line(index + 1).expected(old).actual(new);
    }
}

/// Each changed, removed or added item, with its index in `new`.
fn differences<T: Copy + Ord + std::hash::Hash>(
    old: &[T],
    new: &[T],
) -> Vec<(usize, Option<T>, Option<T>)> {
    // Taken off by hand, so that among equal lines a change is placed where the texts first part.
    let same = old.iter().zip(new).take_while(|(old, new)| old == new).count();
    let (old, new) = (&old[same..], &new[same..]);
    if old.len() + new.len() > DIFFED_ITEMS {
        return vec![(same, old.first().copied(), new.first().copied())];
    }
    let (mut found, mut at) = (Vec::new(), same);
    for step in capture_diff_slices(Algorithm::Myers, old, new) {
        let (old, new) = (&old[step.old_range()], &new[step.new_range()]);
        let count = if step.tag() == DiffTag::Equal { 0 } else { old.len().max(new.len()) };
        let change = |n: usize| (at + n.min(new.len()), old.get(n).copied(), new.get(n).copied());
        found.extend((0..count).map(change));
        at += new.len();
    }
    found
}

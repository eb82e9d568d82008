//! SAME_FACT: the prompt against itself, with no look at the variables.

use engine::prompt::{Facts, SameFact};

use super::Check;
use super::parse::ParsedPrompt;
use super::result::Findings;

pub(super) fn check(prompt: &ParsedPrompt<'_>, report: &mut Findings) {
    for SameFact { says, at, holds } in &prompt.dictionary.same_facts {
        let mut lines = Facts::default();
        let all_stated = holds.names().iter().all(|name| {
            let stated = prompt.slot(name).and_then(|slot| slot.stated());
            stated.map(|text| lines.set(name, &text.into())).is_some()
        });
        let Some(slot) = prompt.slot(at).filter(|_| all_stated) else { continue };
        let Ok(agrees) = holds.holds(&lines) else {
            let why = "the dictionary's expression cannot be computed from these lines";
            slot.place(report.unverifiable(Check::SameFact, why), slot.lines.first())
                .expected(says.as_str());
            continue;
        };
        let finding = report.require(Check::SameFact, agrees, "it contradicts another line");
        slot.place(finding, slot.lines.first()).expected(says.as_str()).actual(slot.stated());
    }
}

//! How a suite's cases meet a bundle: which of their variables it reads, and which it does not.

use std::collections::BTreeSet;

use engine::bundle::Bundle;
use engine::prepare::PromptInput;

use super::Case;
use super::suite::spelling;
use super::table::type_cells;

impl Case {
    /// The input that `bundle` is asked. A name that it does not read stands for the one variable
    /// which the case lacks and which differs only in spelling.
    pub fn asked_of(&self, bundle: &Bundle) -> PromptInput {
        self.fitted(bundle).0
    }

    /// Why `bundle` cannot be asked: a table's cell does not hold what it needs.
    pub fn misfit(&self, bundle: &Bundle) -> Option<String> {
        self.fitted(bundle).1
    }

    fn fitted(&self, bundle: &Bundle) -> (PromptInput, Option<String>) {
        let read: Vec<String> = bundle.variables().into_iter().map(|it| it.name).collect();
        let mut case = self.clone();
        for name in self.variables.keys().filter(|name| !read.contains(name)) {
            let meant = read.iter().filter(|it| !case.variables.contains_key(*it));
            let meant: Vec<&String> = meant.filter(|it| spelling(it) == spelling(name)).collect();
            if let [meant] = meant[..] {
                let value = case.variables.shift_remove(name).unwrap_or_default();
                case.variables.insert(meant.clone(), value);
                case.numbers.extend(self.numbers.get(name).map(|it| (meant.clone(), it.clone())));
            }
        }
        let misfit =
            self.cells.then(|| type_cells(bundle, &mut case.variables, &case.numbers)).flatten();
        (case.input(), misfit)
    }
}

/// The cases' variables that never reach the model of `bundle`.
pub fn unread_variables(cases: &[Case], bundle: &Bundle) -> BTreeSet<String> {
    let read: BTreeSet<String> = bundle.variables().iter().map(|it| spelling(&it.name)).collect();
    let given: BTreeSet<&String> = cases.iter().flat_map(|case| case.variables.keys()).collect();
    given.into_iter().filter(|name| !read.contains(&spelling(name))).cloned().collect()
}

/// The variables of `bundle` that no case gives.
pub fn ungiven_variables(cases: &[Case], bundle: &Bundle) -> BTreeSet<String> {
    let names: BTreeSet<&String> = cases.iter().flat_map(|case| case.variables.keys()).collect();
    let given: BTreeSet<String> = names.into_iter().map(|name| spelling(name)).collect();
    let read = bundle.variables().into_iter().map(|it| it.name);
    read.filter(|name| !given.contains(&spelling(name))).collect()
}

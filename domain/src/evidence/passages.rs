//! The parts of a request that the next turn of its conversation will send again.

use serde_json::Value;

use super::Content;

/// A shorter passage would take more to list than to store again.
const SHORTEST: usize = 2 << 10;
/// A request with less than this in passages is stored as one piece.
const WORTH_SHARING: usize = 8 << 10;

impl Content {
    /// The input's JSON in pieces. Each list is cut from its start, so a conversation that has
    /// grown gives the passages that it gave before, and then more. A short end is in none.
    pub fn passages(&self) -> Vec<String> {
        let mut all = Vec::new();
        for field in ["variables", "parameters", "history", "messages"] {
            match &self.input[field] {
                Value::Array(turns) => cut(turns, &mut all),
                Value::Object(fields) => cut(fields.values(), &mut all),
                _ => {}
            }
        }
        if all.iter().map(String::len).sum::<usize>() < WORTH_SHARING {
            all.clear();
        }
        all
    }
}

fn cut<'a>(values: impl IntoIterator<Item = &'a Value>, all: &mut Vec<String>) {
    let mut open = String::new();
    for value in values {
        let json = serde_json::to_string(value).unwrap_or_default();
        // A long value stands alone, so that it is shared whatever came before it.
        if json.len() >= SHORTEST {
            all.extend(Some(std::mem::take(&mut open)).filter(|it| it.len() >= SHORTEST / 8));
            all.push(json);
            continue;
        }
        open.extend([&json, ","]);
        if open.len() >= SHORTEST {
            all.push(std::mem::take(&mut open));
        }
    }
}

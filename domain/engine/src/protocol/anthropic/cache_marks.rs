//! Marks the system blocks for Anthropic's cache, within the rules that a caller's marks also obey:
//! a request has four at most, and none outlives one ahead of it.

use serde_json::{Value, json};

use crate::protocol::Upstream;

const MARK: &str = "cache_control";
const MOST_MARKS: usize = 4;
const LONG: &str = "1h";

/// The caller's mark goes on the last block, and ours on the first if that is static.
pub(super) fn place(request: &mut Upstream, first_is_static: bool, callers: Option<&Value>) {
    let mut later: Vec<&Value> =
        request.messages.iter().flat_map(|message| marks(message.outline())).collect();
    later.extend(request.options.get(MARK).filter(|mark| mark.is_object()));
    later.extend(callers);
    let count = later.len() + request.options.get("tools").map_or(0, |tools| marks(tools).len());
    let long_follows = later.iter().any(|mark| mark["ttl"] == LONG);
    let set = |block: Option<&mut Value>, mut mark: Value| {
        // This costs nothing: all that is ahead of a long mark is written for that long anyway.
        if long_follows {
            mark["ttl"] = LONG.into();
        }
        block.into_iter().for_each(|block| block[MARK] = mark.clone());
    };
    if first_is_static && count < MOST_MARKS {
        set(request.system.get_mut(0), json!({ "type": "ephemeral" }));
    }
    if let Some(mark) = callers {
        set(request.system.as_array_mut().and_then(|blocks| blocks.last_mut()), mark.clone());
    }
}

/// Those of tools, messages and blocks. A field of that name in a schema or a tool's input is none.
fn marks(value: &Value) -> Vec<&Value> {
    if let Value::Array(items) = value {
        return items.iter().flat_map(marks).collect();
    }
    let inner = ["content", "source"].into_iter().filter_map(|name| value.get(name));
    inner.flat_map(marks).chain(value.get(MARK).filter(|mark| mark.is_object())).collect()
}

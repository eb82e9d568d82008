use domain::evidence::Content;
use proptest::prelude::*;
use serde_json::json;

use crate::fuzz::config;

fn passages(lengths: &[usize]) -> Vec<String> {
    let turn = |(at, length): (usize, &usize)| json!({ "role": "user", "content": format!("{at}{}", "a".repeat(*length)) });
    let input = json!({ "messages": lengths.iter().enumerate().map(turn).collect::<Vec<_>>() });
    Content { input, ..Content::default() }.passages()
}

proptest! {
    #![proptest_config(config(64))]

    #[test]
    fn a_conversation_keeps_its_passages_as_it_grows(
        lengths in prop::collection::vec(prop_oneof![0..200_usize, 0..5000_usize], 1..40),
        earlier in any::<prop::sample::Index>(),
    ) {
        prop_assert!(passages(&lengths).starts_with(&passages(&lengths[..earlier.index(lengths.len())])));
    }
}

#[test]
fn short_turns_are_gathered_and_a_short_request_has_no_passage() {
    assert_eq!(passages(&[100; 160]).len(), 10);
    assert_eq!(passages(&[3000, 10, 3000, 500, 3000, 500]).len(), 4);
    assert_eq!(passages(&[3000, 3000]).len(), 0);
}

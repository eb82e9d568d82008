use domain::Digest;
use domain::evidence::{Checkpoint, LogKey, PublicKey};

use crate::support::*;

fn checkpoint() -> Checkpoint {
    Checkpoint { size: 42, root: Digest::of("root") }
}

#[test]
fn a_checkpoint_opens_with_the_printed_key_and_with_no_other() {
    let (key, other) = (LogKey::new(&[1; 32]), LogKey::new(&[2; 32]));
    let note = key.sign(checkpoint());
    let printed: PublicKey = parse(&format!("{}\r\n", key.public()));

    assert_starts(&note, &format!("{}\n42\n", printed.origin()));
    assert_eq!(printed.open(&note), Some(checkpoint()));
    assert_eq!(other.public().open(&note), None);
}

#[test]
fn no_character_of_a_note_can_be_changed() {
    let key = LogKey::new(&[1; 32]);
    let note = key.sign(checkpoint());
    for (at, old) in note.char_indices() {
        let mut changed = note.clone();
        changed.replace_range(at..at + old.len_utf8(), if old == '7' { "8" } else { "7" });
        assert_eq!(key.public().open(&changed), None, "{changed}");
    }
}

#[test]
fn a_witness_may_add_its_signature_but_cannot_stand_in() {
    let (key, witness) = (LogKey::new(&[1; 32]), LogKey::new(&[2; 32]));
    let (note, theirs) = (key.sign(checkpoint()), witness.sign(checkpoint()));
    let ((body, ours), (_, theirs)) =
        (note.split_once("\n\n").unwrap(), theirs.split_once("\n\n").unwrap());

    assert_eq!(key.public().open(&format!("{body}\n\n{theirs}{ours}")), Some(checkpoint()));
    assert_eq!(key.public().open(&format!("{body}\n\n{theirs}")), None);
}

#[test]
fn a_damaged_key_is_refused() {
    let key = LogKey::new(&[1; 32]).public().to_string();
    for text in ["", "a+b+c", &key[..key.len() - 4], &key.replace("promptgate", "other")] {
        assert_says(text.parse::<PublicKey>().unwrap_err(), "evidence public-key");
    }
}

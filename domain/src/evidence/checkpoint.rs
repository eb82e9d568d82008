//! Signed statements of the log's size and root, as C2SP's `tlog-checkpoint` notes.

use std::str::FromStr;

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD as BASE64;
use ed25519_dalek::{Signature, Signer as _, SigningKey, VerifyingKey};
use engine::Hasher;

use super::Frontier;
use crate::{Digest, InputError};

/// The byte by which a signed note's key says that it is Ed25519.
const ED25519: u8 = 1;

#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
pub struct Checkpoint {
    pub size: u64,
    pub root: Digest,
}

impl From<&Frontier> for Checkpoint {
    fn from(tree: &Frontier) -> Self {
        Self { size: tree.size(), root: tree.root() }
    }
}

pub struct LogKey {
    secret: SigningKey,
    public: PublicKey,
}

/// Written as `<origin>+<key id>+<key>`, which other tools for signed notes read too.
#[derive(Debug, Clone, PartialEq, Eq, derive_more::Display)]
#[display("{origin}+{}+{}", hex::encode(self.id()), BASE64.encode(self.typed_key()))]
pub struct PublicKey {
    origin: String,
    key: VerifyingKey,
}

impl LogKey {
    pub fn new(seed: &[u8; 32]) -> Self {
        let secret = SigningKey::from_bytes(seed);
        let key = secret.verifying_key();
        Self {
            public: PublicKey { origin: format!("promptgate/{}", Digest::of(key).short()), key },
            secret,
        }
    }

    pub fn public(&self) -> &PublicKey {
        &self.public
    }

    /// Another key of the same log.
    pub fn successor(&self, seed: &[u8; 32]) -> Self {
        let mut key = Self::new(seed);
        key.public.origin.clone_from(&self.public.origin);
        key
    }

    pub fn sign(&self, checkpoint: Checkpoint) -> String {
        self.note(checkpoint, "")
    }

    /// Signs that the log goes on from this checkpoint under the next key.
    pub fn hand_over(&self, checkpoint: Checkpoint, next: &PublicKey) -> String {
        self.note(checkpoint, &format!("{next}\n"))
    }

    fn note(&self, Checkpoint { size, root }: Checkpoint, extension: &str) -> String {
        let origin = &self.public.origin;
        let body = format!("{origin}\n{size}\n{}\n{extension}", BASE64.encode(root.bytes()));
        let signature =
            [&self.public.id()[..], &self.secret.sign(body.as_bytes()).to_bytes()].concat();
        format!("{body}\n\u{2014} {origin} {}\n", BASE64.encode(signature))
    }
}

impl PublicKey {
    pub fn origin(&self) -> &str {
        &self.origin
    }

    /// The checkpoint in a note, if this key signed it. Other keys' signatures are passed over.
    pub fn open(&self, note: &str) -> Option<Checkpoint> {
        let (body, signatures) = note.split_at(note.find("\n\n")? + 1);
        let signed = |line: &str| {
            let (name, encoded) = line.strip_prefix("\u{2014} ")?.split_once(' ')?;
            let bytes = BASE64.decode(encoded).ok().filter(|_| name == self.origin)?;
            let signature = Signature::from_slice(bytes.strip_prefix(&self.id())?).ok()?;
            self.key.verify_strict(body.as_bytes(), &signature).ok()
        };
        signatures.lines().find_map(signed)?;
        self.stated_in(body)
    }

    /// The key to which this one has handed the log over, at this very checkpoint.
    pub fn successor_in(&self, note: &str, at: Checkpoint) -> Option<Self> {
        self.open(note).filter(|signed| *signed == at)?;
        note.lines().nth(3)?.parse().ok()
    }

    /// The checkpoint in a note of this key's log, whoever has signed it.
    pub fn stated_in(&self, note: &str) -> Option<Checkpoint> {
        let mut lines = note.lines();
        lines.next().filter(|origin| *origin == self.origin)?;
        let size = lines.next()?.parse().ok()?;
        let root: [u8; 32] = BASE64.decode(lines.next()?).ok()?.try_into().ok()?;
        Some(Checkpoint { size, root: root.into() })
    }

    fn typed_key(&self) -> Vec<u8> {
        [&[ED25519][..], self.key.as_bytes()].concat()
    }

    fn id(&self) -> [u8; 4] {
        let hash = Hasher::of(&self.origin).then("\n").then(self.typed_key()).finish();
        let [a, b, c, d, ..] = *hash.bytes();
        [a, b, c, d]
    }
}

impl FromStr for PublicKey {
    type Err = InputError;

    fn from_str(text: &str) -> Result<Self, InputError> {
        let read = || {
            let (origin, rest) = text.trim().split_once('+')?;
            let (id, encoded) = rest.split_once('+')?;
            let bytes = BASE64.decode(encoded).ok()?;
            let key = VerifyingKey::try_from(bytes.strip_prefix(&[ED25519])?).ok()?;
            Some(Self { origin: origin.to_owned(), key }).filter(|key| hex::encode(key.id()) == id)
        };
        read().ok_or_else(|| {
            InputError::new("this is not a key as `promptgate evidence public-key` prints it")
        })
    }
}

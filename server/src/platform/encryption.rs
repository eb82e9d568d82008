//! The two forms in which the database holds what it must not tell. The first byte names the form.

use aws_lc_rs::aead::NONCE_LEN;
use base64::Engine as _;
use base64::engine::general_purpose::STANDARD_NO_PAD as BASE64;

use super::error::Result;
use super::keyring::Keyring;
use super::random::random_bytes;

/// Then the generation in two bytes, a random nonce, and the ciphertext.
const RANDOM: u8 = 1;
/// Then the ciphertext. Equal values look alike, so SQL can find and group them.
const INDEXED: u8 = 2;
/// In a text column, either form is this and base64. No JSON starts so.
pub(crate) const ENCRYPTED: &str = "enc:";

impl Keyring {
    pub(crate) fn encrypt(&self, plain: &[u8]) -> Result<Vec<u8>> {
        let (number, nonce) = (self.in_force(), random_bytes());
        let header = [&[RANDOM][..], &number.to_be_bytes(), &nonce].concat();
        self.require(number)?.encryption.encrypt(&header, nonce, plain)
    }

    /// None if it was altered.
    pub(crate) fn decrypt(&self, stored: &[u8]) -> Option<Vec<u8>> {
        if let [INDEXED, rest @ ..] = stored {
            return self.index.decrypt(&[INDEXED], [0; NONCE_LEN], rest);
        }
        let (header @ [_, high, low, nonce @ ..], rest) =
            stored.split_first_chunk::<{ 3 + NONCE_LEN }>()?;
        self.generation(u16::from_be_bytes([*high, *low]))?.encryption.decrypt(header, *nonce, rest)
    }

    pub(crate) fn encrypt_text(&self, plain: &str) -> Result<String> {
        self.encrypt(plain.as_bytes()).map(as_text)
    }

    pub(crate) fn index_text(&self, plain: &str) -> Result<String> {
        self.index.encrypt(&[INDEXED], [0; NONCE_LEN], plain.as_bytes()).map(as_text)
    }

    pub(crate) fn decrypt_text(&self, stored: &str) -> Option<String> {
        let bytes = BASE64.decode(stored.strip_prefix(ENCRYPTED)?).ok()?;
        String::from_utf8(self.decrypt(&bytes)?).ok()
    }
}

pub(crate) fn is_encrypted(stored: &[u8]) -> bool {
    stored.first() == Some(&RANDOM)
}

fn as_text(bytes: Vec<u8>) -> String {
    let mut text = ENCRYPTED.to_owned();
    BASE64.encode_string(bytes, &mut text);
    text
}

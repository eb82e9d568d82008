//! AES-256-GCM-SIV, which stays safe if a nonce is repeated.

use std::io;

use aws_lc_rs::aead::{AES_256_GCM_SIV, Aad, LessSafeKey, NONCE_LEN, Nonce, UnboundKey};
use domain::Digest;

use super::error::{Error, Result};

pub(super) struct Cipher(LessSafeKey);

impl Cipher {
    pub fn new(key: Digest) -> io::Result<Self> {
        let key = UnboundKey::new(&AES_256_GCM_SIV, key.bytes()).map_err(io::Error::other)?;
        Ok(Self(LessSafeKey::new(key)))
    }

    /// The header, which is authenticated too, and then the ciphertext and its tag.
    pub fn encrypt(&self, header: &[u8], nonce: [u8; NONCE_LEN], plain: &[u8]) -> Result<Vec<u8>> {
        let mut all = Vec::with_capacity(header.len() + plain.len() + AES_256_GCM_SIV.tag_len());
        all.extend_from_slice(header);
        all.extend_from_slice(plain);
        let (nonce, text) = (Nonce::assume_unique_for_key(nonce), &mut all[header.len()..]);
        let tag = self.0.seal_in_place_separate_tag(nonce, Aad::from(header), text);
        all.extend_from_slice(tag.map_err(Error::internal)?.as_ref());
        Ok(all)
    }

    pub fn decrypt(&self, header: &[u8], nonce: [u8; NONCE_LEN], rest: &[u8]) -> Option<Vec<u8>> {
        let (nonce, mut text) = (Nonce::assume_unique_for_key(nonce), rest.to_vec());
        let length = self.0.open_in_place(nonce, Aad::from(header), &mut text).ok()?.len();
        text.truncate(length);
        Some(text)
    }
}

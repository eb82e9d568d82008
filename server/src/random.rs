use base64::Engine as _;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;

#[expect(clippy::expect_used, reason = "without the system's randomness no secret can be made")]
pub(crate) fn random_bytes<const N: usize>() -> [u8; N] {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).expect("the operating system provides randomness");
    bytes
}

/// `N` random bytes, as text that is safe in a URL, a header and a shell.
pub fn random_secret<const N: usize>() -> String {
    URL_SAFE_NO_PAD.encode(random_bytes::<N>())
}

use base64::Engine as _;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;

/// From a cryptographic generator that the system seeds, which spares each request a system call.
pub(crate) fn random_bytes<const N: usize>() -> [u8; N] {
    rand::random()
}

/// `N` random bytes, as text that is safe in a URL, a header and a shell.
pub fn random_secret<const N: usize>() -> String {
    URL_SAFE_NO_PAD.encode(random_bytes::<N>())
}

use base64::Engine as _;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use domain::Timestamp;

/// From a cryptographic generator that the system seeds, which spares each request a system call.
pub(crate) fn random_bytes<const N: usize>() -> [u8; N] {
    rand::random()
}

/// `N` random bytes, as text that is safe in a URL, a header and a shell.
pub fn random_secret<const N: usize>() -> String {
    URL_SAFE_NO_PAD.encode(random_bytes::<N>())
}

/// A UUID of version 7. These sort by time, so a commit of many touches few pages of an index.
pub(crate) fn request_key(now: Timestamp) -> String {
    let millis = now.micros().unsigned_abs() / 1000;
    let id = uuid::Builder::from_unix_timestamp_millis(millis, &random_bytes()).into_uuid();
    id.simple().to_string()
}

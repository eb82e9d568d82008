//! Which variables are settings.

use std::net::IpAddr;

const PREFIX: &str = "PROMPTGATE_";
/// Variables with our prefix that belong to the client, the log or the build.
const NOT_SETTINGS: [&str; 6] = ["URL", "TOKEN", "LOG", "AUTHOR", "NO_RUSTUP", "TEST_POSTGRES"];

/// `PROMPTGATE_SHADOW__SAMPLE_PERCENT` is `shadow.sample-percent`.
pub(super) fn key_of_variable(name: &str, value: &str) -> Option<String> {
    let rest = name.strip_prefix(PREFIX).filter(|rest| !NOT_SETTINGS.contains(rest))?;
    (!is_service_link(name, value))
        .then(|| rest.to_lowercase().replace("__", ".").replace('_', "-"))
}

/// Kubernetes gives each pod the address of every Service, under the Service's name. The value
/// counts too, so that a mistaken `PROMPTGATE_PORT=8080` is still refused.
fn is_service_link(name: &str, value: &str) -> bool {
    let is_port = |text: &str| text.parse::<u16>().is_ok();
    let words: Vec<&str> = name.split('_').collect();
    match words.as_slice() {
        [.., "PORT", port, "TCP" | "UDP" | "SCTP"]
        | [.., "PORT", port, "TCP" | "UDP" | "SCTP", "PROTO" | "PORT" | "ADDR"]
            if is_port(port) =>
        {
            true
        }
        [.., "SERVICE", "HOST"] => value.parse::<IpAddr>().is_ok(),
        // A port's own name may follow.
        _ if words.windows(2).any(|pair| pair == ["SERVICE", "PORT"]) && is_port(value) => true,
        [.., "PORT"] => ["tcp://", "udp://", "sctp://"].iter().any(|it| value.starts_with(it)),
        _ => false,
    }
}

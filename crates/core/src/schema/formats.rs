//! Formats that only users' CRDs have, and that Kubernetes defines otherwise than JSON Schema does.
//!
//! Each check refuses only what the API server surely refuses.

/// Go's durations, and looser ones such as `3 days`: somewhere, a number with a unit.
pub(super) fn is_duration(text: &str) -> bool {
    let mut after_digits = text.split(|c: char| c.is_ascii_digit()).skip(1);
    text.trim_start_matches(['+', '-']) == "0"
        || after_digits.any(|rest| rest.trim_start_matches(['.', ' ']).starts_with(char::is_alphabetic))
}

pub(super) fn is_email(text: &str) -> bool {
    text.rsplit_once('@').is_some_and(|(user, domain)| !user.is_empty() && !domain.is_empty())
}

/// Besides letters and digits of any script, Kubernetes takes symbols.
pub(super) fn is_hostname(text: &str) -> bool {
    let is_allowed = |c: char| !c.is_ascii() || c.is_ascii_alphanumeric() || "-$+<=>^`|~".contains(c);
    text.len() <= 255 && text.split('.').all(|label| (1..=63).contains(&label.len()) && label.chars().all(is_allowed))
}

/// 6, 8 or 20 bytes.
pub(super) fn is_mac(text: &str) -> bool {
    let digits = text.replace([':', '-', '.'], "");
    matches!(digits.len(), 12 | 16 | 40) && digits.bytes().all(|digit| digit.is_ascii_hexdigit())
}

/// What an HTTP request may name: a URI with a scheme, an absolute path, or `*`.
pub(super) fn is_uri(text: &str) -> bool {
    let has_scheme = text.starts_with(|c: char| c.is_ascii_alphabetic()) && text.contains(':');
    (has_scheme || text.starts_with('/') || text == "*") && !text.contains(|c: char| c.is_ascii_control())
}

//! Numbers as Go reads them.

/// Whether `text` is one or more ASCII digits. Rust's integer parser also takes a leading `+`; Go's unsigned one does not.
pub(super) fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

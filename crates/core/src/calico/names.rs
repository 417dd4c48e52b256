//! Kubernetes' rules for names, label keys and label values.

use crate::text::wording::quoted;

const MAX_LABEL: usize = 63;
const MAX_SUBDOMAIN: usize = 253;

/// Why a text is not a name. The message continues "X cannot be a name: ".
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum NameError {
    /// The text, or a part of it between separators, is empty.
    #[error("it is empty, or has an empty part")]
    Empty,
    /// The text is longer than this many characters.
    #[error("it is longer than {0} characters")]
    TooLong(usize),
    /// The text holds a character outside those listed.
    #[error("it holds {}, and may hold only {allowed}", quoted(&.found.to_string()))]
    Character {
        /// The first such character.
        found: char,
        /// What is allowed.
        allowed: &'static str,
    },
    /// The text, or a part of it, starts or ends with punctuation.
    #[error("each part must start and end with a letter or a digit")]
    Edge,
}

/// One of the `check_` functions of this module.
pub(crate) type NameCheck = fn(&str) -> Result<(), NameError>;

fn check_part(part: &str, fits: impl Fn(char) -> bool, allowed: &'static str) -> Result<(), NameError> {
    if let Some(found) = part.chars().find(|&c| !fits(c)) {
        return Err(NameError::Character { found, allowed });
    }
    let punctuation = |c: char| !c.is_ascii_alphanumeric();
    match part {
        "" => Err(NameError::Empty),
        _ if part.starts_with(punctuation) || part.ends_with(punctuation) => Err(NameError::Edge),
        _ => Ok(()),
    }
}

fn check_length(text: &str, most: usize) -> Result<(), NameError> {
    if text.len() > most { Err(NameError::TooLong(most)) } else { Ok(()) }
}

fn is_dns(c: char) -> bool {
    c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-'
}

/// Checks a DNS label, such as a namespace.
pub fn check_label(text: &str) -> Result<(), NameError> {
    check_part(text, is_dns, "lower-case letters, digits and `-`")?;
    check_length(text, MAX_LABEL)
}

/// Checks a DNS subdomain, such as an object's name.
pub fn check_subdomain(text: &str) -> Result<(), NameError> {
    text.split('.').try_for_each(|part| check_part(part, is_dns, "lower-case letters, digits, `-` and `.`"))?;
    check_length(text, MAX_SUBDOMAIN)
}

/// Checks the value of a label, which may be empty.
pub fn check_label_value(text: &str) -> Result<(), NameError> {
    if text.is_empty() { Ok(()) } else { check_word(text) }
}

/// Checks the key of a label: a word, with an optional DNS subdomain and `/` before it.
pub fn check_qualified(text: &str) -> Result<(), NameError> {
    match text.split_once('/') {
        Some((prefix, word)) => check_subdomain(prefix).and_then(|()| check_word(word)),
        None => check_word(text),
    }
}

fn check_word(text: &str) -> Result<(), NameError> {
    let fits = |c: char| c.is_ascii_alphanumeric() || matches!(c, '-' | '_' | '.');
    check_part(text, fits, "letters, digits, `-`, `_` and `.`")?;
    check_length(text, MAX_LABEL)
}

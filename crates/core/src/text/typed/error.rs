//! Why a tree does not fit a type, in the words that the rest of calicogen uses.

use std::fmt::Display;

use serde::de::{self, Expected, Unexpected};

use crate::codes::input;
use crate::text::diagnostic::Diagnostic;
use crate::text::origin::Origin;
use crate::text::path::{Path, Step};
use crate::text::wording::{did_you_mean, listed, quoted};

/// The first value of a tree that does not fit the type.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    message: String,
    /// From the top of the tree to the value.
    path: Path,
    /// Set where the error is an unknown key.
    help_for_key: Option<String>,
}

impl Error {
    /// The same error as seen from the list or map that holds the value at `step`.
    pub(super) fn under(self, step: impl Into<Step>) -> Self {
        Self { path: Path::root().join(step).concat(self.path.steps()), ..self }
    }

    pub(super) fn one_of(words: &[&str]) -> String {
        listed(words.iter().map(|word| quoted(word)), "or")
    }

    pub(super) fn into_diagnostic(self, origin: &Origin) -> Diagnostic {
        match self.help_for_key {
            Some(help) => {
                Diagnostic::new(&input::UNKNOWN_KEY, self.message).at(origin.key_place(&self.path)).help(help)
            }
            None => Diagnostic::new(&input::INVALID_VALUE, self.message).at(origin.place(&self.path)),
        }
    }
}

impl de::Error for Error {
    fn custom<T: Display>(message: T) -> Self {
        Self { message: message.to_string(), path: Path::root(), help_for_key: None }
    }

    fn invalid_type(found: Unexpected<'_>, wanted: &dyn Expected) -> Self {
        let found: &dyn Display = if found == Unexpected::Unit { &"nothing" } else { &found };
        Self::custom(format!("expected {wanted}, found {found}"))
    }

    fn unknown_variant(word: &str, known: &'static [&'static str]) -> Self {
        Self::custom(format!("expected {}, found {}", Self::one_of(known), quoted(word)))
    }

    fn unknown_field(key: &str, known: &'static [&'static str]) -> Self {
        let help =
            did_you_mean(key, known.iter().copied()).or_else(|| Some(format!("the keys are {}", known.join(", "))));
        Self { help_for_key: help, ..Self::custom(format!("unknown key {}", quoted(key))) }
    }

    fn missing_field(key: &'static str) -> Self {
        Self::custom(format!("the key `{key}` is missing"))
    }
}

//! A selector in a resource, with what it parses to.

use super::field::Field;
use super::kind::Kind;
use super::selector::{Selector, SelectorError};

/// A selector and what it parses to.
#[derive(Debug)]
pub struct ParsedSelector<'a> {
    /// Where it stands.
    pub field: Field<'a>,
    /// As written. Calico takes an empty text as no selector.
    pub text: &'a str,
    /// What it belongs to.
    pub owner: Owner,
    /// The selector, or its first error.
    pub parsed: Result<Selector, SelectorError>,
}

/// The map that a selector is a field of.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Owner {
    /// The resource's `spec`.
    Spec,
    /// A rule's `source` or `destination`.
    Rule(Side),
    /// The `serviceAccounts` of a rule's side.
    ServiceAccounts(Side),
}

/// The two ends of a connection.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Side {
    /// Who connects.
    Source,
    /// Who is connected to.
    Destination,
}

impl<'a> ParsedSelector<'a> {
    /// Parses a field that holds a text.
    pub(crate) fn of(field: Field<'a>, owner: Owner) -> Option<Self> {
        let text = field.as_str()?;
        Some(Self { field, text, owner, parsed: Selector::parse(text) })
    }
}

impl Side {
    /// Both sides.
    pub const BOTH: [Self; 2] = [Self::Source, Self::Destination];

    /// The field of a rule that describes this side.
    pub fn key(self) -> &'static str {
        match self {
            Self::Source => "source",
            Self::Destination => "destination",
        }
    }
}

/// Whether a field of this name holds a selector, in the `spec` of any kind or in a rule's `source` or `destination`.
pub(crate) fn is_selector_key(key: &str) -> bool {
    matches!(key, "selector" | "notSelector" | "namespaceSelector")
        || (key.ends_with("Selector") && Kind::ALL.iter().any(|kind| kind.row().selectors.contains(&key)))
}

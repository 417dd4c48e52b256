//! The inputs of which no map is made.

use std::collections::BTreeSet;

use calicogen_core::wording::{did_you_mean, quoted};

use crate::model::Model;

/// The most workloads that a map may have. Their square limits its pairs, of which two outside ranges make none.
pub const MOST_PARTIES: usize = 5000;

/// Why there is no map.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum MapError {
    /// It would have this many rows, which is more than [`MOST_PARTIES`].
    #[error("the map would have {0} rows and as many columns, and the limit is {MOST_PARTIES}; choose some namespaces")]
    TooLarge(usize),
    /// A chosen namespace is not in the input. Passed over, a misspelt one would make every change look harmless.
    #[error("there is no namespace {}; {help}", quoted(name))]
    UnknownNamespace {
        /// The name that was asked for.
        name: String,
        /// A known name that is near it, or else what to add to the input.
        help: String,
    },
}

pub(super) fn check_namespaces(chosen: &[String], models: &[&Model<'_>]) -> Result<(), MapError> {
    let known = models.iter().flat_map(|model| model.state.known_namespaces()).collect();
    check_known(chosen, known, "add its workloads to the input")
}

/// Whether a namespace is among the `chosen` ones. Without any, all are.
pub(crate) fn is_chosen(namespace: &str, chosen: &[String]) -> bool {
    chosen.is_empty() || chosen.iter().any(|name| name == namespace)
}

/// Refuses a chosen namespace that is not `known`. `help` is said unless it looks like a typo.
pub(crate) fn check_known(chosen: &[String], known: BTreeSet<&str>, help: &str) -> Result<(), MapError> {
    let Some(name) = chosen.iter().find(|name| !known.contains(name.as_str())) else { return Ok(()) };
    let help = did_you_mean(name, known).unwrap_or_else(|| help.to_owned());
    Err(MapError::UnknownNamespace { name: name.clone(), help })
}

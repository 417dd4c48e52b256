//! Diagnostics for people and for programs: one renderer per format.

mod github;
mod sarif;
mod text;

pub use github::github;
pub use sarif::{sarif, sarif_of};
pub use text::{tally, text};

use crate::Diagnostic;
use crate::pipeline::pretty_json;

/// `{"diagnostics": [...]}`.
pub fn json(diagnostics: &[Diagnostic]) -> String {
    pretty_json(&serde_json::json!({ "diagnostics": diagnostics }))
}

/// The message with its path and its fix, for formats that have one text per finding.
fn full_message(diagnostic: &Diagnostic) -> String {
    let path = diagnostic.path.iter().map(|path| format!("{path}: "));
    let help = diagnostic.help.iter().map(|help| format!("\nhelp: {help}"));
    path.chain([diagnostic.message.clone()]).chain(help).collect()
}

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

/// The lines of a table, with its columns aligned.
#[doc(hidden)]
pub fn table<const N: usize>(head: [&str; N], mut rows: Vec<[String; N]>) -> Vec<String> {
    rows.insert(0, head.map(str::to_owned));
    let widths: [usize; N] =
        std::array::from_fn(|at| rows.iter().map(|row| row[at].chars().count()).max().unwrap_or(0));
    let padded = |row: &[String; N]| row.iter().zip(widths).map(|(cell, width)| format!("{cell:width$}  ")).collect();
    rows.iter().map(padded).map(|line: String| line.trim_end().to_owned()).collect()
}

/// The message with its path and its fix, for formats that have one text per finding.
fn full_message(diagnostic: &Diagnostic) -> String {
    let path = diagnostic.path.iter().map(|path| format!("{path}: "));
    let help = diagnostic.help.iter().map(|help| format!("\nhelp: {help}"));
    path.chain([diagnostic.message.clone()]).chain(help).collect()
}

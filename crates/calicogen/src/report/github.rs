//! Diagnostics as GitHub Actions' workflow commands, which show up on the lines of a pull request.

use super::full_message;
use crate::{Diagnostic, printable};

/// One `::error` or `::warning` line for each diagnostic.
pub fn github(diagnostics: &[Diagnostic]) -> String {
    diagnostics.iter().map(command).collect()
}

fn command(diagnostic: &Diagnostic) -> String {
    let file = diagnostic.file.as_deref().map(|file| file.strip_prefix("./").unwrap_or(file).to_owned());
    let properties = [
        ("file", file),
        ("line", diagnostic.line.map(|line| line.to_string())),
        ("col", diagnostic.column.map(|column| column.to_string())),
        ("title", Some(diagnostic.code.to_owned())),
    ];
    let property = |(name, value): (&str, Option<String>)| {
        Some(format!("{name}={}", escape(&value?).replace(':', "%3A").replace(',', "%2C")))
    };
    let properties: Vec<String> = properties.into_iter().filter_map(property).collect();
    format!("::{} {}::{}\n", diagnostic.severity, properties.join(","), escape(&full_message(diagnostic)))
}

fn escape(text: &str) -> String {
    // The runner turns `%0A` back into a line break of the log, so the lines are made harmless first.
    printable::lines(text).replace('%', "%25").replace('\n', "%0A")
}

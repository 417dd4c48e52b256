//! The guard `unread-input`: an object may seem to have left the input only because its file was not read.

use calicogen_cluster::rules::{GUARD_PREFIX, UNREAD_INPUT};

use super::Options;
use crate::load::{Category, PassedOver, PassedOverLog};
use crate::{Diagnostic, Settings};

/// One error for each file or document that stands in the way of a prune.
pub(super) fn guard(passed_over: &PassedOverLog, settings: &Settings, options: &Options) -> Vec<Diagnostic> {
    let name = UNREAD_INPUT.code.trim_start_matches(GUARD_PREFIX);
    // `absent` removes all that the name applied, whatever the files hold.
    if !options.prune || options.absent || settings.allow.iter().any(|allowed| allowed == name) {
        return Vec::new();
    }
    let refusal = |entry: &PassedOver| {
        let message = format!("a prune would remove whatever this input held, and it was not read: {}", entry.reason);
        let help =
            format!("mend it or take it out of the inputs; or go ahead with `allow: [{name}]` or --allow {name}");
        let diagnostic = Diagnostic::new(&UNREAD_INPUT, message).in_file(&entry.file).help(help);
        Diagnostic { line: entry.line, column: entry.line.map(|_| 1), ..diagnostic }
    };
    passed_over.entries().iter().filter(|entry| entry.category == Category::Unread).map(refusal).collect()
}

//! The guard `unread-input`: an object may seem to have left the input only because its file was not read.

use calicogen_cluster::rules::{GUARD_PREFIX, UNREAD_INPUT};

use super::options::Options;
use crate::load::{Category, PassedOver, PassedOverLog};
use crate::{Diagnostic, Settings};

/// One error for each file or document that stands in the way of the run.
pub(super) fn guard(passed_over: &PassedOverLog, settings: &Settings, options: &Options) -> Vec<Diagnostic> {
    let name = UNREAD_INPUT.code.trim_start_matches(GUARD_PREFIX);
    // `absent` removes all that the name applied, whatever objects the files hold.
    let prunes = options.prune && !options.absent;
    if settings.allow.iter().any(|allowed| allowed == name) {
        return Vec::new();
    }
    let refusal = |entry: &PassedOver| {
        let message = format!("{}: {}", consequence(entry), entry.reason);
        let help = format!("fix it or take it out of the inputs; or go ahead with `allow: [{name}]` or --allow {name}");
        let diagnostic = Diagnostic::new(&UNREAD_INPUT, message).in_file(&entry.file).help(help);
        Diagnostic { line: entry.line, column: entry.line.map(|_| 1), ..diagnostic }
    };
    let stops_run = |entry: &&PassedOver| entry.stops_writes || (prunes && entry.category == Category::Unread);
    passed_over.entries().iter().filter(stops_run).map(refusal).collect()
}

fn consequence(entry: &PassedOver) -> &'static str {
    if entry.is_unknown_value {
        "what is written would be incomplete"
    } else if entry.stops_writes {
        "what is written depends on this file, and it was not read"
    } else if entry.may_be_cut_off {
        "a prune would remove whatever is missing from this input"
    } else {
        "a prune would remove whatever this input held, and it was not read"
    }
}

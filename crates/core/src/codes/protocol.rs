//! Requests of the JSON protocol.

use super::rule::{INPUT_WARNING, Rule, rules};

rules!(
    pub const UNKNOWN_REQUEST_FIELD: Rule = Rule {
        code: "unknown-request-field",
        summary: "A request of the JSON protocol has a field that its operation does not take.",
        explanation: "The operation runs as if the field were not there. The field may be meant for another operation, \
                      or for a newer calicogen: remove it, or upgrade. If a field looks like a misspelling of a known \
                      one, such as `dryrun`, the request is refused instead, before anything is done.",
        ..INPUT_WARNING
    };
);

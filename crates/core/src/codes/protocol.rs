//! Requests of the JSON protocol.

use super::rule::{INPUT_WARNING, Rule, rules};

rules!(
    pub const UNKNOWN_REQUEST_FIELD: Rule = Rule {
        code: "unknown-request-field",
        summary: "A request of the JSON protocol has a field that its operation does not take.",
        explanation: "The operation runs as if the field were not there. It may be meant for another operation, or for \
                      a newer calicogen. A field that nearly spells a known one, such as `dryrun`, is no warning: the \
                      request is refused before anything is done.",
        ..INPUT_WARNING
    };
);

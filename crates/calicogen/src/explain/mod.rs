//! The manual pages that are generated: a rule's page, a field's facts, and the rule reference.

mod field;
mod reference;
mod rule;

pub use field::UnknownTopic;
pub use reference::{reference, reference_pages};

use calicogen_core::Kind;

use crate::wording::{did_you_mean, quoted};
use crate::{Release, rules};

/// The page of a rule's code, or the facts of a field such as `Installation.calicoNetwork.mtu`.
pub fn topic(topic: &str, release: Release) -> Result<String, UnknownTopic> {
    if let Some(rule) = rules::find(topic) {
        return Ok(rule::page(rule, "#"));
    }
    let mut parts = topic.split(['.', '[', ']']).filter(|part| !part.is_empty() && part.parse::<usize>().is_err());
    let head = parts.next().unwrap_or_default();
    if let Some(kind) = field::kind_named(head) {
        return field::facts(kind, parts, release);
    }
    let topics = rules::all().iter().map(|rule| rule.code).chain(Kind::ALL.iter().map(|kind| kind.name()));
    let help = did_you_mean(head, topics).unwrap_or_else(|| "`calicogen explain` lists the rules".to_owned());
    Err(UnknownTopic(format!("{} is neither a rule nor a kind; {help}", quoted(head))))
}

/// Every rule's code and summary, one on a line.
pub fn index() -> String {
    let width = rules::all().iter().map(|rule| rule.code.len()).max().unwrap_or_default();
    let line =
        |rule: &rules::Rule| format!("{:width$}  {:7}  {}\n", rule.code, rule.severity.to_string(), rule.summary);
    rule::by_code(rules::all()).into_iter().map(line).collect()
}

//! The check engine: runs rules over a project, layer by layer.

mod report;
mod rule;

pub use report::{Finding, Report};
pub use rule::{Check, Rule};

use crate::project::Project;

/// Runs the rules that hold for the project's release. Earlier layers go first, so that a field which one of them
/// refuses is not reported again by a later one.
pub fn run<'r>(project: &Project, rules: impl IntoIterator<Item = &'r &'static Rule>, report: &mut Report) {
    let release = project.release();
    let mut rules: Vec<&'static Rule> = rules.into_iter().copied().collect();
    rules.retain(|rule| rule.releases.contains(release));
    rules.sort_by_key(|rule| rule.layer);

    for rule in rules {
        report.begin(rule);
        match rule.check {
            Check::Document(kinds, check) => {
                for document in &project.documents {
                    if document.kind().is_some_and(|kind| kinds.contains(&kind)) {
                        check(project, document, report);
                    }
                }
            }
            Check::Project(check) => check(project, report),
            Check::Elsewhere => {}
        }
    }
}

//! The policy crate through its public interface.
#![allow(clippy::unwrap_used, clippy::panic, reason = "the helpers of tests may fail as tests do")]

mod configurator;
mod lints;
mod plain;
mod properties;
mod random;
mod tables;
mod verdicts;

use calicogen_core::load::{Inputs, Overrides};
use calicogen_core::{Diagnostic, Project, Report};
use calicogen_policy::{RULES, State};

fn project(yaml: &str, report: &mut Report) -> Project {
    let mut inputs = Inputs::default();
    inputs.add_file("test.yml", yaml.into());
    inputs.load(&Overrides::default(), RULES, report)
}

/// What reading the text and this crate's rules find.
fn findings(yaml: &str) -> Vec<Diagnostic> {
    let mut report = Report::default();
    let project = project(yaml, &mut report);
    calicogen_policy::check(&project, &mut report);
    report.finish(&project.settings.checks)
}

/// The state of a text that has no errors.
fn state(yaml: &str) -> State {
    let mut report = Report::default();
    let project = project(yaml, &mut report);
    let state = State::read(&project, &[], &mut report);
    let errors: Vec<_> = report.finish(&project.settings.checks).into_iter().filter(Diagnostic::is_error).collect();
    assert_eq!(errors, []);
    state
}

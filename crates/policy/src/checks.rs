//! The checks that need the policy model. Building it costs more than all of them, so they share one pass.

use calicogen_core::{Layer, Project, Report, checks};

use crate::objects::State;
use crate::{expect, lints, read};

/// Raises all of [`crate::RULES`]. Call it after the other checks, so that their findings about a policy come first.
pub fn check(project: &Project, report: &mut Report) {
    if needs_model(project) {
        check_state(project, &State::read(project, &[], report), report);
    }
}

/// Runs the checks of `calicogen_core` and then [`check`], and parses each resource once for both.
#[doc(hidden)]
pub fn check_all(project: &Project, report: &mut Report) {
    if needs_model(project) {
        check_state(project, &State::check_and_read(project, Layer::Lint, &[], report), report);
    } else {
        checks::run(project, Layer::Lint, report);
    }
}

fn needs_model(project: &Project) -> bool {
    project.documents.iter().any(read::is_policy)
        || ["expect", "workloads"].iter().any(|key| project.section(key).is_some())
}

fn check_state(project: &Project, state: &State, report: &mut Report) {
    if let Some(section) = project.section("expect") {
        expect::check_section(&section, state, report);
    }
    if !state.policies.is_empty() {
        lints::check(project, state, report);
    }
}

//! The checks that need the policy model. Reading it costs more than all of them, so they share one pass, [`check`].

use calicogen_core::{Project, Report};

use crate::{State, expect, lints, read};

/// Raises all of [`crate::RULES`]. Call it after the other checks, so that the faults of the policies themselves come first.
pub fn check(project: &Project, report: &mut Report) {
    let expectations = project.section("expect");
    let has_policies = project.documents.iter().any(read::is_policy);
    if !has_policies && expectations.is_none() && project.section("workloads").is_none() {
        return;
    }
    let state = State::read(project, &[], report);
    if let Some(section) = expectations {
        expect::check_section(&section, &state, report);
    }
    if has_policies {
        lints::check(project, &state, report);
    }
}

//! The guards on other owners' objects and on pruning.

use serde_json::Value;

use super::change::Change;
use super::desired::{DesiredState, Purpose, is_removable};
use super::install_guards;
use super::reporter::{Reporter, Subject};
use crate::job::Job;
use crate::survey::Survey;
use crate::{claims, rules};

pub(crate) fn check(
    job: &Job<'_>,
    survey: &Survey,
    desired_state: &DesiredState<'_>,
    changes: &[Change<'_>],
    reporter: &mut Reporter<'_>,
) {
    install_guards::check(job, survey, changes, reporter);
    for change in changes {
        let desired = change.desired_index.map_or(&Value::Null, |index| &desired_state.objects[index].value);
        if let Some(owner) = change.before.as_ref().and_then(|live| claims::other_owner(live, desired, job.name())) {
            let message = format!("{} belongs to {owner}", change.title);
            reporter.guard(&rules::TAKEOVER, &change.subject, message, "release it there, or leave it out here");
        }
    }
    if job.prune && !job.absent {
        check_prune_all(job.name().unwrap_or_default(), desired_state, changes, reporter);
    }
}

fn check_prune_all(name: &str, desired_state: &DesiredState<'_>, changes: &[Change<'_>], reporter: &mut Reporter<'_>) {
    let keeps_some = desired_state.installation.is_some()
        || desired_state
            .objects
            .iter()
            .any(|desired| desired.purpose == Purpose::Input && is_removable(&desired.value));
    let removed = changes.iter().filter(|change| change.is_removal).count();
    if !keeps_some && removed > 0 {
        let message = format!("the input holds no objects, so this would prune all {removed} that `{name}` applied");
        reporter.guard(&rules::PRUNE_ALL, &Subject::Resource(name.to_owned()), message, "check the inputs");
    }
}

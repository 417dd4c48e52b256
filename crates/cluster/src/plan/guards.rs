//! The guards on other owners' objects and on pruning.

use serde_json::Value;

use super::proposal::Proposal;
use super::reporter::{Reporter, Subject};
use crate::{claims, rules};

pub(super) fn check_takeover(proposal: &Proposal<'_>, reporter: &mut Reporter<'_>) {
    let Proposal { job, desired_state, changes, .. } = *proposal;
    for change in changes {
        let desired = change.desired_index.map_or(&Value::Null, |index| &desired_state.objects[index].value);
        if let Some(owner) = change.before.as_ref().and_then(|live| claims::other_owner(live, desired, job.name())) {
            let message = format!("{} belongs to {owner}", change.title);
            reporter.guard(&rules::TAKEOVER, &change.subject, message, "release it there, or leave it out here");
        }
    }
}

pub(super) fn check_prune_all(proposal: &Proposal<'_>, reporter: &mut Reporter<'_>) {
    let Proposal { job, desired_state, changes, .. } = *proposal;
    let keeps_some = desired_state.installation.is_some() || desired_state.removable().next().is_some();
    let removed = changes.iter().filter(|change| change.is_removal).count();
    if job.prune && !job.absent && !keeps_some && removed > 0 {
        let name = job.name().unwrap_or_default();
        let message = format!("the input holds no objects, so this would prune all {removed} that `{name}` applied");
        reporter.guard(&rules::PRUNE_ALL, &Subject::Resource(name.to_owned()), message, "check the inputs");
    }
}

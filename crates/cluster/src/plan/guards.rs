//! The guards on other owners' objects and on pruning.

use serde_json::Value;

use super::findings::{Findings, Subject};
use super::wanted::{Role, Wishes, is_removable};
use super::{Change, install_guards};
use crate::job::Job;
use crate::survey::Survey;
use crate::{claims, rules};

pub(crate) fn check(
    job: &Job<'_>,
    survey: &Survey,
    wishes: &Wishes<'_>,
    changes: &[Change<'_>],
    findings: &mut Findings<'_>,
) {
    install_guards::check(job, survey, changes, findings);
    for change in changes {
        let wanted = change.wanted.map_or(&Value::Null, |index| &wishes.objects[index].value);
        if let Some(owner) = change.before.as_ref().and_then(|live| claims::other_owner(live, wanted, job.name())) {
            let message = format!("{} belongs to {owner}", change.title);
            findings.guard(&rules::TAKEOVER, &change.subject, message, "release it there, or leave it out here");
        }
    }
    if job.prune && !job.absent {
        check_prune_all(job.name().unwrap_or_default(), wishes, changes, findings);
    }
}

fn check_prune_all(name: &str, wishes: &Wishes<'_>, changes: &[Change<'_>], findings: &mut Findings<'_>) {
    let keeps_some = wishes.installation.is_some()
        || wishes.objects.iter().any(|wanted| wanted.role == Role::Input && is_removable(&wanted.value));
    let removed = changes.iter().filter(|change| change.is_removal).count();
    if !keeps_some && removed > 0 {
        let message = format!("the input holds no objects, so this would prune all {removed} that `{name}` applied");
        findings.guard(&rules::PRUNE_ALL, &Subject::Titled(name.to_owned()), message, "check the inputs");
    }
}

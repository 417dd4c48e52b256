//! Runs the guards and the admission checks on the changes of a plan.

use std::collections::BTreeSet;

use calicogen_core::{Diagnostic, Document, Kind};
use serde_json::Value;

use super::proposal::Proposal;
use super::reporter::Reporter;
use super::{
    admission, bgp_guard, dataplane_guard, ebpf, guards, host_guard, install_guards, operator_pools, pool_guards,
    prerequisites,
};
use crate::error::Result;
use crate::lister::list_live;
use crate::object::Object;

pub(super) async fn run(proposal: &Proposal<'_>, reporter: &mut Reporter<'_>) -> Result<()> {
    install_guards::check(proposal, reporter);
    guards::check_takeover(proposal, reporter);
    guards::check_prune_all(proposal, reporter);
    dataplane_guard::check(proposal, reporter);
    pool_guards::check(proposal, reporter).await?;
    bgp_guard::check(proposal, reporter).await?;
    host_guard::check(proposal, reporter).await?;
    admission::check_tiers_exist(proposal, reporter);
    admission::check_tiers_are_empty(proposal, reporter);
    admission::check_overlaps(proposal, reporter);
    if !proposal.job.absent {
        operator_pools::check(proposal, reporter).await?;
        admission::check_as_the_client(proposal, reporter);
        admission::check_nodes_exist(proposal, reporter).await?;
        prerequisites::check(proposal, reporter).await?;
        ebpf::check(proposal, reporter).await?;
        admission::report_foreign_fields(proposal, reporter);
        reporter.diagnostics.extend(recheck(proposal).await?);
    }
    Ok(())
}

/// Runs the job's `recheck` on the objects that the cluster would hold after the changes.
async fn recheck(proposal: &Proposal<'_>) -> Result<Vec<Diagnostic>> {
    let Proposal { api, job, survey, snapshot, changes, .. } = *proposal;
    let Some(recheck) = job.recheck else { return Ok(Vec::new()) };
    let (mut objects, mut unread) = (Vec::new(), Vec::new());
    for &(api_version, kind) in recheck.kinds {
        match Kind::of(api_version, kind).and_then(|kind| snapshot.enforced(kind)) {
            Some(listed) => objects.extend(listed),
            None => unread.push((api_version, kind)),
        }
    }
    objects.extend(list_live(api, survey.api, &unread).await?);
    let replaced: BTreeSet<_> = changes.iter().flat_map(|change| &change.before).map(Object::identity).collect();
    objects.retain(|object| !replaced.contains(&object.identity()));
    let is_asked_for = |object: &&Value| recheck.kinds.contains(&(object.api_version(), object.kind()));
    objects.extend(changes.iter().flat_map(|change| &change.after).filter(is_asked_for).cloned());
    Ok((recheck.check)(&objects.into_iter().map(Document::unwritten).collect::<Vec<_>>()))
}

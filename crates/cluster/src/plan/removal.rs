//! Which live objects a run removes, and how.

use std::collections::HashSet;

use calicogen_core::codes::adjusted_severity;
use calicogen_core::wording::first_few;
use calicogen_core::{Diagnostic, Kind, Severity};

use serde_json::Value;

use super::change::Change;
use super::desired::{DesiredObject, Purpose, is_removable};
use super::order;
use super::planner::Planner;
use super::predict::Prediction;
use super::reporter::{MAX_NAMED, Reporter};
use super::search::{Search, is_owned_by};
use crate::client::concurrently;
use crate::error::Result;
use crate::index::Scope;
use crate::job::Job;
use crate::object::Object;
use crate::route::{Live, Route};
use crate::write::Write;
use crate::{ownership, pools, rules, webhook};

impl<'a> Planner<'a, '_> {
    /// Removes what is pruned or absent, the other form of a staged policy, and dropped pools.
    ///
    /// `labelled` are the objects that carry the inventory's name, if the run is to look for those.
    pub(super) async fn removals(
        &self,
        labelled: &[(Route, Live)],
        reporter: &mut Reporter<'_>,
    ) -> Result<Vec<Change<'a>>> {
        let mut candidates: Vec<(&Route, &Live)> = Vec::new();
        let mut kept = HashSet::new();
        for object in self.desired_state.values() {
            let twins = object.calico_kind().and_then(Kind::twin).and_then(|twin| self.snapshot.listing(twin));
            candidates.extend(twins.and_then(|listing| Some((&listing.route, listing.find(object)?))));
            match self.snapshot.locate(object) {
                Some(found) if self.job.absent => candidates.push(found),
                Some((_, live)) => drop(kept.insert(live.raw.uid())),
                None => {}
            }
        }
        candidates.extend(labelled.iter().map(|(route, live)| (route, live)));
        candidates.retain(|(_, live)| is_owned_by(live, self.job.name()) && is_removable(live.view()));
        candidates.extend(self.dropped_pools());
        // One object can be found twice, also under two API groups.
        candidates.retain(|(_, live)| !live.raw.is_being_deleted() && kept.insert(live.raw.uid()));

        let remove = async |(route, live): &(&Route, &Live)| match ownership::is_shared(live.view()) {
            true => Ok(self.predictor().hand_over(route, live).await?.map(Some)),
            false => self.dry_run_delete(route, live).await.map(|()| Some(None)),
        };
        let predictions = concurrently(candidates.iter().map(remove)).await?;
        let mut changes = Vec::new();
        for ((route, live), prediction) in candidates.into_iter().zip(predictions) {
            changes.extend(prediction.map(|prediction| self.removal(route, live, prediction, reporter)).transpose()?);
        }
        Ok(changes)
    }

    /// The change that deletes `live`, or with a `handover` only takes our fields out of it.
    pub(super) fn removal(
        &self,
        route: &Route,
        live: &Live,
        handover: Option<Prediction>,
        reporter: &mut Reporter<'_>,
    ) -> Result<Change<'a>> {
        let view = live.view();
        let (after, write) = match handover {
            Some(Prediction { after, write, rejection }) => {
                let subject = DesiredObject::generated(view.clone(), Purpose::Input);
                rejection.map(|rejection| self.report_rejection(&subject, rejection, reporter)).transpose()?;
                (Some(after), write)
            }
            None => (None, Write::Delete { route: route.clone(), live: live.raw.clone() }),
        };
        let stage = order::stage(view, Purpose::Input, self.stage_context);
        Ok(Change { is_removal: true, ..Change::of_live(view, after, write, stage) })
    }

    /// Has the server try the deletion. A dry run skips that, so that a user who may only read still gets a diff.
    pub(super) async fn dry_run_delete(&self, route: &Route, live: &Live) -> Result<()> {
        if self.job.dry_run {
            return Ok(());
        }
        match self.api.dry_run_delete(&route.resource, &live.raw).await {
            // The deletion itself will wait for a webhook that is down.
            Err(error) if webhook::unavailable(&error).is_some() => Ok(()),
            answer => answer,
        }
    }

    /// In manifest mode, the pools that the Installation had and no longer lists. The operator would delete them too.
    fn dropped_pools(&self) -> Vec<(&Route, &Live)> {
        let (Some(settings), Some(listing)) = (&self.desired_state.settings, self.snapshot.listing(Kind::IPPool))
        else {
            return Vec::new();
        };
        let Some(after) = settings.pools_afterwards() else { return Vec::new() };
        let is_dropped = |pool: &Value| pools::is_listed(pool, &settings.running) && !pools::is_listed(pool, after);
        let dropped = listing.objects.iter().filter(|live| is_dropped(&live.raw));
        dropped.map(|live| (&listing.route, live)).collect()
    }
}

/// Reports what a prune could not list. If the index says that objects are there, the error stops the run. If they only
/// might be, what was found is still removed: that diagnostic is returned, to be reported after the writes.
pub(super) fn report_unlisted(job: &Job<'_>, search: &Search, reporter: &mut Reporter<'_>) -> Option<Diagnostic> {
    let name = job.name().unwrap_or_default();
    let severity = adjusted_severity(rules::INCOMPLETE_PRUNE.code, Severity::Error, &job.project.settings.checks)?;
    let diagnostic = |severity, message: String, help: &str| Diagnostic {
        severity,
        resource: Some(name.to_owned()),
        ..Diagnostic::new(&rules::INCOMPLETE_PRUNE, message).help(help)
    };
    if !search.unresponsive_kinds.is_empty() {
        let kinds = first_few(&search.unresponsive_kinds, MAX_NAMED);
        let message = format!("the API server could not list {kinds}, so any that `{name}` once applied stay");
        let help = "see whether the CRD's conversion webhook is down";
        reporter.diagnostics.push(diagnostic(Severity::Warning, message, help));
    }
    if !search.forbidden_scopes.is_empty() {
        let scopes = first_few(search.forbidden_scopes.iter().map(describe), MAX_NAMED);
        let message = format!("`{name}` has applied objects that this user is forbidden to list: {scopes}");
        let help = "grant `list` on those, or prune as a user who has it";
        reporter.diagnostics.push(diagnostic(severity, message, help));
    }
    (!search.forbidden_kinds.is_empty()).then(|| {
        let kinds = first_few(&search.forbidden_kinds, MAX_NAMED);
        let message = format!(
            "`{name}` has no complete index, and this user is forbidden to list {kinds} across the cluster, so objects may be left there"
        );
        let help = "prune once as a user who may list every kind, and let this one read and write the ConfigMap of the \
                    index; or if nothing can be there, pass --ignore incomplete-prune";
        diagnostic(severity, message, help)
    })
}

fn describe(Scope { kind, tier, namespace, .. }: &Scope) -> String {
    let tier = if tier.is_empty() { String::new() } else { format!(" of the tier `{tier}`") };
    if namespace.is_empty() { format!("{kind}{tier}") } else { format!("{kind}{tier} in `{namespace}`") }
}

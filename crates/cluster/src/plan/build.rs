//! Builds a plan: reads the cluster, and then works out the changes in the order of writing.

use std::cmp::Reverse;

use calicogen_core::{Diagnostic, Release};

use super::change::Change;
use super::desired::{DesiredState, is_foundation};
use super::indexing::{IndexUpdate, Indexing};
use super::order::StageContext;
use super::planner::Planner;
use super::proposal::Proposal;
use super::reporter::Reporter;
use super::snapshot::{Routes, Snapshot};
use super::undo::Undo;
use super::{checks, migration, node_settings, operator_felix, operator_pools, removal};
use crate::client::Api;
use crate::error::Result;
use crate::job::Job;
use crate::survey::Survey;

/// All changes of a run, in the order of writing.
pub(crate) struct Plan<'a> {
    pub(crate) changes: Vec<Change<'a>>,
    /// How many objects are desired, changed or not.
    pub(crate) desired_count: usize,
    /// The release by which objects were compared.
    pub(crate) release: Release,
    pub(crate) diagnostics: Vec<Diagnostic>,
    /// A diagnostic to report after the writes. Even as an error it does not prevent them.
    pub(crate) afterwards: Option<Diagnostic>,
    pub(crate) index: Option<IndexUpdate>,
}

impl<'a> Plan<'a> {
    /// With `undo`, the job's documents only name the objects of the backup.
    pub(crate) async fn make(
        api: &Api,
        job: &Job<'a>,
        survey: &Survey,
        undo: Option<Undo<'_>>,
        upgrading: bool,
        brings_calico: bool,
    ) -> Result<Self> {
        let mut reporter = Reporter::new(&job.project.settings);
        let mut desired_state = DesiredState::new(job, survey, &mut reporter);
        if !job.absent {
            operator_pools::add_replacements(&mut desired_state, survey);
        }
        let nodes = node_settings::add(api, job, survey, &mut desired_state, &mut reporter).await?;
        let searches = undo.is_none() && (job.prune || job.absent);
        let routes = Routes::find(api, survey, &mut desired_state, searches).await?;
        let mut indexing = Indexing::new(job, &desired_state);
        let namespaces = indexing.namespaces(api, searches).await?;
        let snapshot = Snapshot::take(api, survey, &desired_state, routes, nodes, &namespaces, job.name()).await?;
        desired_state.configure_calico(job, survey, &snapshot, &mut reporter);
        operator_felix::complete_input(&mut desired_state, survey, &snapshot);
        let (desired_state, snapshot) = (&desired_state, &snapshot);
        let foundations = desired_state.values().filter(|object| is_foundation(object)).collect();
        let stage_context = StageContext::new(desired_state, snapshot);
        let planner = Planner { api, job, survey, desired_state, snapshot, foundations, stage_context, upgrading };

        let search = indexing.search(api, snapshot).await?;
        let afterwards = search.as_ref().and_then(|search| removal::report_unlisted(job, search, &mut reporter));
        let mut changes = Vec::new();
        if let Some(undo) = undo {
            changes = planner.undo(undo, &mut reporter).await?;
        } else {
            if !job.absent {
                changes = planner.writes(&mut reporter).await?;
            }
            changes.extend(migration::changes(api, job, survey).await?);
            let labelled = search.as_ref().map_or(&[][..], |search| &search.objects);
            changes.extend(planner.removals(labelled, &mut reporter).await?);
        }
        changes.sort_by_key(|change| {
            (change.is_removal, (!change.is_removal).then_some(change.stage), Reverse(change.stage))
        });
        let proposal = Proposal { api, job, survey, desired_state, snapshot, changes: &changes, brings_calico };
        checks::run(&proposal, &mut reporter).await?;

        let index = match undo {
            _ if job.dry_run => None,
            Some(undo) => {
                indexing.of_rollback(api, &changes, planner.emptied_scopes(undo.backup, &changes).await?).await?
            }
            None => indexing.of_run(api, snapshot, search.as_ref(), &changes).await?,
        };
        let desired_count = if job.absent { 0 } else { desired_state.objects.len() };
        let release = desired_state.version.release();
        Ok(Self { changes, desired_count, release, diagnostics: reporter.diagnostics, afterwards, index })
    }
}

//! Keeps a run's backup up to date while the run writes.

use std::collections::HashMap;

use calicogen_core::{CALICO_API, Kind, Version};
use serde_json::Value;

use crate::backup::{Backup, Saved, WriteState, restorable};
use crate::client::Api;
use crate::error::Result;
use crate::fields::{FieldSet, copy_field};
use crate::install::workload;
use crate::job::Job;
use crate::object::{Object, timestamp};
use crate::plan::{Change, Stage, is_foundation, is_the_installation};
use crate::survey::Survey;
use crate::{ownership, pools};

/// Keeps a run's backup up to date over all of its passes.
pub(crate) struct Journal {
    pub(crate) backup: Backup,
    positions: HashMap<(String, String), usize>,
    /// The version that the run brings, if that is not the one that ran.
    new_version: Option<Version>,
    /// Whether the run brings Calico, or the operator, to a cluster that had none.
    installs: bool,
}

impl Journal {
    pub(crate) fn new(api: &Api, job: &Job<'_>, survey: &Survey) -> Self {
        let backup = Backup {
            created: timestamp(),
            server: api.transport.server.clone(),
            inventory: job.name().map(str::to_owned),
            pools: survey.pools.iter().filter_map(|pool| Some(pools::range(&pool["spec"])?.to_string())).collect(),
            ..Backup::default()
        };
        Self {
            backup,
            positions: HashMap::new(),
            new_version: job.upstream.map(|upstream| upstream.version).filter(|&new| survey.version != Some(new)),
            installs: job.upstream.is_some_and(|upstream| survey.mode != Some(upstream.mode)),
        }
    }

    /// Records the changes of a new plan, and forgets those of an earlier one that were never sent.
    pub(crate) fn plan(&mut self, changes: &[Change<'_>]) {
        self.drop_unsent();
        self.installs |= changes.iter().any(|change| change.before.is_none() && is_the_installation(change.object()));
        for change in changes {
            if self.is_irreversible(change) {
                let version = self.new_version.map(|version| format!(" {version}")).unwrap_or_default();
                let what = if self.installs { "install of" } else { "upgrade to" };
                self.backup.irreversible = Some(format!("the {what} Calico{version}"));
                continue;
            }
            let (objects, identity) = (&mut self.backup.objects, change.object().identity());
            let earlier = self.positions.get(&identity).map(|&position| &mut objects[position]);
            let written =
                earlier.as_ref().filter(|it| it.state == WriteState::Written).and_then(|it| it.after.as_ref());
            let of_other_kind = change.before.as_ref().filter(|before| before.api_version() != CALICO_API);
            let saved = Saved {
                before: change.before.as_ref().map(restorable),
                after: change.after.as_ref().map(|after| outcome(change, after, written)),
                was_ours: change.before.as_ref().is_some_and(ownership::is_ours),
                managed_fields: of_other_kind.and_then(|before| before.pointer("/metadata/managedFields").cloned()),
                state: WriteState::Planned,
            };
            match earlier {
                Some(earlier) if earlier.state == WriteState::Written => earlier.after = saved.after,
                // A pool that is made anew may have been deleted before its write failed.
                Some(earlier) if saved.before.is_none() => earlier.after = saved.after,
                Some(earlier) => *earlier = saved,
                None => {
                    self.positions.insert(identity, objects.len());
                    objects.push(saved);
                }
            }
        }
    }

    /// Notes how a write ended: with what the server stored, or with a failure.
    pub(crate) fn sent(&mut self, change: &Change<'_>, result: &Result<Option<Value>>) {
        let Some(&position) = self.positions.get(&change.object().identity()) else { return };
        let saved = &mut self.backup.objects[position];
        match result {
            Ok(stored) => {
                saved.after = stored.as_ref().map(|stored| outcome(change, stored, saved.after.as_ref()));
                saved.state = WriteState::Written;
            }
            // Someone else was quicker, perhaps with the very same change, which is not ours to undo.
            Err(error) if error.status() == Some(409) && change.write.is_one_request() => {}
            Err(_) if saved.state == WriteState::Planned => saved.state = WriteState::Failed,
            Err(_) => {}
        }
    }

    /// Forgets the writes that were planned and never sent.
    pub(crate) fn drop_unsent(&mut self) {
        self.backup.objects.retain(|saved| saved.state != WriteState::Planned);

        self.positions = self.backup.objects.iter().map(|saved| saved.object().identity()).zip(0..).collect();
    }

    /// Calico cannot go back a version, and removing it, or what it runs on, would cut off every pod.
    fn is_irreversible(&self, change: &Change<'_>) -> bool {
        let changes_code = |(before, after): (&Value, &Value)| {
            is_foundation(after) || (workload::is_workload(after) && workload::tag(before) != workload::tag(after))
        };
        let is_image_set = change.object().is(Kind::ImageSet);
        (self.installs && change.stage <= Stage::Pools && !change.is_removal)
            || (self.new_version.is_some() && (change.is_calico || is_image_set))
            || (change.is_calico && change.before.as_ref().zip(change.after.as_ref()).is_none_or(changes_code))
    }
}

/// What to save of `stored`, the object after a change. `earlier` is what the run has saved of it so far.
///
/// A Node is written without a `resourceVersion`, so `stored` may hold what others have changed since it was read. Only
/// our own fields are saved, or a rollback would undo theirs too.
fn outcome(change: &Change<'_>, stored: &Value, earlier: Option<&Value>) -> Value {
    let Some(before) = change.before.as_ref().filter(|before| ownership::is_node(before)) else {
        return restorable(stored);
    };
    let mut node = earlier.unwrap_or(before).clone();
    for keys in [before, stored].map(ownership::own_fields).iter().flat_map(FieldSet::iter) {
        copy_field(&mut node, keys, stored);
    }
    restorable(&node)
}

//! What undoes one run: each object that it changes, as it was before and as it is afterwards.

use std::collections::{BTreeSet, HashMap};

use calicogen_core::{CALICO_API, Kind, Version};
use k8s_openapi::jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::client::{Api, Resource};
use crate::compare::content;
use crate::error::{Result, unless};
use crate::index::Scope;
use crate::install::workload;
use crate::job::Job;
use crate::object::Object;
use crate::ownership::{self, FIELDS_ANNOTATION, SHARED_ANNOTATION};
use crate::plan::{Change, Stage, is_foundation, is_the_installation};
use crate::pools;
use crate::survey::Survey;

/// What undoes one run. It holds the values of Secrets.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Backup {
    created: String,
    pub(crate) server: String,
    /// The uid of the namespace `kube-system`, which tells one cluster from another, if the user may read it.
    pub(crate) cluster: Option<String>,
    pub(crate) inventory: Option<String>,
    /// What the run does to Calico itself, such as "the upgrade to Calico 3.31.7". That is never undone.
    pub(crate) irreversible: Option<String>,
    /// The ranges of the pools that the cluster had before the run.
    pub(crate) pools: Vec<String>,
    /// What the run adds to the inventory's index.
    pub(crate) new_scopes: BTreeSet<Scope>,
    pub(crate) objects: Vec<Saved>,
}

/// One object. Both sides are as Calico shows them, so they hold whichever API a rollback then finds.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Saved {
    pub(crate) before: Option<Value>,
    /// What the server stored, or until it has answered, what it is expected to store.
    pub(crate) after: Option<Value>,
    /// Whether calicogen had written the object before this run.
    pub(crate) was_ours: bool,
    /// The `managedFields` of `before`, for the kinds on which those tell what is ours.
    pub(crate) managed_fields: Option<Value>,
    pub(crate) state: State,
}

/// How far a write had got when the backup was saved.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum State {
    /// If the run was killed, it may have been made all the same.
    Planned,
    /// It ended in an error, which does not prove that the server did nothing.
    Failed,
    Written,
}

impl Saved {
    /// The side that exists, which names the object.
    pub(crate) fn object(&self) -> &Value {
        self.before.as_ref().or(self.after.as_ref()).unwrap_or(&Value::Null)
    }
}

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
            created: Timestamp::now().strftime("%Y-%m-%dT%H:%M:%SZ").to_string(),
            server: api.transport.server.clone(),
            inventory: job.name().map(str::to_owned),
            pools: survey
                .pools
                .iter()
                .filter_map(|pool| pools::range(&pool["spec"]))
                .map(|range| range.to_string())
                .collect(),
            ..Backup::default()
        };
        Self {
            backup,
            positions: HashMap::new(),
            new_version: job.upstream.map(|upstream| upstream.version).filter(|&new| survey.version != Some(new)),
            installs: job.upstream.is_some_and(|upstream| survey.mode != Some(upstream.mode)),
        }
    }

    /// Takes in a new plan, in place of what an earlier one had left to do.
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
            let objects = &mut self.backup.objects;
            let saved = Saved {
                before: change.before.as_ref().map(restorable),
                after: change.after.as_ref().map(restorable),
                was_ours: change.before.as_ref().is_some_and(ownership::is_ours),
                managed_fields: change
                    .before
                    .as_ref()
                    .filter(|before| before.api_version() != CALICO_API)
                    .and_then(|before| before.pointer("/metadata/managedFields").cloned()),
                state: State::Planned,
            };
            match self.positions.get(&change.identity()).map(|&position| &mut objects[position]) {
                Some(earlier) if earlier.state == State::Written => earlier.after = saved.after,
                // A pool that is made anew may have been deleted before its write failed.
                Some(earlier) if saved.before.is_none() => earlier.after = saved.after,
                Some(earlier) => *earlier = saved,
                None => {
                    self.positions.insert(change.identity(), objects.len());
                    objects.push(saved);
                }
            }
        }
    }

    /// Notes how a write ended: with what the server stored, or with a failure.
    pub(crate) fn sent(&mut self, change: &Change<'_>, result: &Result<Option<Value>>) {
        let Some(&position) = self.positions.get(&change.identity()) else { return };
        let saved = &mut self.backup.objects[position];
        match result {
            Ok(stored) => (saved.after, saved.state) = (stored.as_ref().map(restorable), State::Written),
            // Someone else was quicker, perhaps with the very same change, which is not ours to undo.
            Err(error) if error.status() == Some(409) && change.write.is_one_request() => {}
            Err(_) if saved.state == State::Planned => saved.state = State::Failed,
            Err(_) => {}
        }
    }

    /// Forgets the writes that were planned and never sent.
    pub(crate) fn drop_unsent(&mut self) {
        self.backup.objects.retain(|saved| saved.state != State::Planned);
        let identity = |saved: &Saved| (saved.object().api_version().to_owned(), saved.object().title());
        self.positions = self.backup.objects.iter().map(identity).zip(0..).collect();
    }

    /// Calico cannot go back a version, and removing it, or what it runs on, would cut off every pod.
    fn is_irreversible(&self, change: &Change<'_>) -> bool {
        let changes_code = |(before, after): (&Value, &Value)| {
            is_foundation(after) || (workload::is_workload(after) && workload::tag(before) != workload::tag(after))
        };
        let is_image_set = change.object().calico_kind() == Some(Kind::ImageSet);
        (self.installs && change.stage <= Stage::Pools && !change.is_removal)
            || (self.new_version.is_some() && (change.is_calico || is_image_set))
            || (change.is_calico && change.before.as_ref().zip(change.after.as_ref()).is_none_or(changes_code))
    }
}

/// The identity of the cluster, if the user may read it.
pub(crate) async fn cluster_id(api: &Api) -> Result<Option<String>> {
    let namespaces = Resource::known("v1", "Namespace", "namespaces", false);
    let system = unless(&[403], api.get(&namespaces, "", "kube-system").await)?;
    Ok(system.map(|namespace| namespace.text_at("/metadata/uid").to_owned()))
}

/// The object's content, with the notes that say which parts of it are ours.
pub(crate) fn restorable(object: &Value) -> Value {
    let mut saved = content(object);
    for key in [FIELDS_ANNOTATION, SHARED_ANNOTATION] {
        saved.set_entry("/metadata/annotations", key, object.annotation(key));
    }
    saved
}

//! What a run reads from its inventory's index, and what it writes there.

use std::collections::BTreeSet;

use super::change::Change;
use super::desired::{DesiredState, is_removable};
use super::search::{Search, is_owned_by};
use super::snapshot::Snapshot;
use crate::client::Api;
use crate::error::Result;
use crate::index::{Index, Scope};
use crate::job::Job;
use crate::labels::INVENTORY_LABEL;
use crate::object::Object;

/// The index as one plan sees it. A run that neither searches nor writes does not read it at all.
pub(super) struct Indexing<'a> {
    name: Option<&'a str>,
    /// The scopes of the objects in the input.
    scopes: BTreeSet<Scope>,
    /// Whether the run removes those objects instead of applying them.
    is_absent: bool,
    index: Option<Index>,
}

/// What the index must say while a run writes, and afterwards.
pub(crate) struct IndexUpdate {
    index: Index,
    during: Option<BTreeSet<Scope>>,
    afterwards: BTreeSet<Scope>,
}

impl<'a> Indexing<'a> {
    pub(super) fn new(job: &'a Job<'_>, desired_state: &DesiredState<'_>) -> Self {
        let scopes = desired_state.removable().map(Scope::of).collect();
        Self { name: job.name(), scopes, is_absent: job.absent, index: None }
    }

    /// Where to look for objects of a kind that may not be listed across the cluster.
    pub(super) async fn namespaces(&mut self, api: &Api, searches: bool) -> Result<BTreeSet<String>> {
        if searches {
            self.index = self.read(api).await?;
        }
        let own = self.scopes.iter().map(|scope| scope.namespace.clone()).filter(|namespace| !namespace.is_empty());
        Ok(own.chain(self.index.iter().flat_map(Index::namespaces)).collect())
    }

    /// All objects that carry the inventory's name, if the run looks for those.
    pub(super) async fn search(&self, api: &Api, snapshot: &Snapshot) -> Result<Option<Search>> {
        let Some((name, index)) = self.name.zip(self.index.as_ref()) else { return Ok(None) };
        Search::run(api, name, snapshot, index, &self.scopes).await.map(Some)
    }

    pub(super) async fn of_run(
        mut self,
        api: &Api,
        snapshot: &Snapshot,
        search: Option<&Search>,
        changes: &[Change<'_>],
    ) -> Result<Option<IndexUpdate>> {
        if changes.is_empty() && search.is_none() {
            return Ok(None);
        }
        let Some(mut index) = self.read(api).await? else { return Ok(None) };
        let desired = if self.is_absent { BTreeSet::new() } else { self.scopes };
        let mut during: BTreeSet<Scope> = index.scopes.union(&desired).cloned().collect();
        let Some(search) = search else {
            // If the inventory has objects and no index, only a prune can tell where they all are.
            let looks_new = !index.exists() && !snapshot.objects().any(|live| is_owned_by(live, self.name));
            if let Some(name) = self.name.filter(|_| looks_new) {
                index.is_complete = Search::run(api, name, snapshot, &index, &desired).await?.objects.is_empty();
            }
            return Ok(Some(IndexUpdate { index, afterwards: during.clone(), during: Some(during) }));
        };
        // A run that finds nothing to do writes nothing, unless a user with wider rights has to complete the index.
        if changes.is_empty() && !index.exists() && search.forbidden_kinds.is_empty() {
            return Ok(None);
        }
        index.is_complete = search.is_complete();
        during.extend(
            search.objects.iter().map(|(_, live)| live.view()).filter(|object| is_removable(object)).map(Scope::of),
        );
        let afterwards = desired.union(&search.forbidden_scopes).cloned().collect();
        Ok(Some(IndexUpdate { index, during: Some(during), afterwards }))
    }

    /// `emptied` are the scopes that the rollback leaves without any object of the inventory.
    pub(super) async fn of_rollback(
        mut self,
        api: &Api,
        changes: &[Change<'_>],
        emptied: BTreeSet<Scope>,
    ) -> Result<Option<IndexUpdate>> {
        let Some(index) = self.read(api).await? else { return Ok(None) };
        let restored = changes.iter().filter_map(|change| change.after.as_ref());
        let own = restored.filter(|object| object.label(INVENTORY_LABEL) == self.name);
        let own: BTreeSet<Scope> = own.filter(|object| is_removable(object)).map(Scope::of).collect();
        let during = index.scopes.union(&own).cloned().collect();
        let afterwards = index.scopes.difference(&emptied).chain(&own).cloned().collect();
        Ok(Some(IndexUpdate { index, during: Some(during), afterwards }))
    }

    async fn read(&mut self, api: &Api) -> Result<Option<Index>> {
        match (self.index.take(), self.name) {
            (None, Some(name)) => Index::read(api, name, &self.scopes).await.map(Some),
            (index, _) => Ok(index),
        }
    }
}

impl IndexUpdate {
    /// The scopes that the index does not have yet.
    pub(crate) fn new_scopes(&self) -> impl Iterator<Item = Scope> {
        self.during.iter().flat_map(|during| during.difference(&self.index.scopes)).cloned()
    }

    /// To be called before each write of an object that has an owner.
    pub(crate) async fn begin(&mut self, api: &Api) -> Result<()> {
        match self.during.take() {
            Some(scopes) => self.index.save(api, scopes).await,
            None => Ok(()),
        }
    }

    /// To be called after the last write.
    pub(crate) async fn finish(mut self, api: &Api) -> Result<()> {
        if self.during.is_none() && self.afterwards == self.index.scopes {
            return Ok(());
        }
        self.index.save(api, self.afterwards).await
    }
}

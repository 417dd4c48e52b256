//! Finds the pods, Services or addresses that a question is about.

use calicogen_core::wording::nearest;

use super::question::{ReachError, Target};
use crate::group::{Grouped, grouped};
use crate::model::{Model, PathFinder, QueryEnd};
use crate::objects::{Name, Pod, PodNetwork};

/// A namespace and a name.
type Key<'m> = (&'m str, &'m str);

/// The pods of a model under their own name and their workload's.
#[derive(Debug)]
pub(super) struct PodsByName<'m> {
    model: &'m Model<'m>,
    /// Each with its number in the model.
    endpoints: Grouped<Key<'m>, (usize, &'m Pod)>,
    /// Those that use their node's network or have finished.
    others: Grouped<Key<'m>, &'m Pod>,
}

fn names(pod: &Pod) -> impl Iterator<Item = Key<'_>> {
    let workload = Some(&pod.workload).filter(|&workload| *workload != pod.name.name);
    [&pod.name.name].into_iter().chain(workload).map(|name| (pod.name.namespace.as_str(), name.as_str()))
}

/// One of the ends that a [`Target`] stands for.
pub(super) struct Party<'m> {
    pub(super) name: String,
    pub(super) query_end: QueryEnd<'m>,
}

impl<'m> PodsByName<'m> {
    pub(super) fn new(model: &'m Model<'m>) -> Self {
        let endpoints = grouped(model.pods().flat_map(|(number, pod)| names(pod).map(move |key| (key, (number, pod)))));
        let others = model.state.pods_and_templates().filter(|pod| pod.network != PodNetwork::Own);
        Self { model, endpoints, others: grouped(others.flat_map(|pod| names(pod).map(move |key| (key, pod)))) }
    }

    /// One party for each group of replicas that policies can tell apart.
    pub(super) fn parties(&self, target: &Target, finder: &PathFinder<'m>) -> Result<Vec<Party<'m>>, ReachError> {
        let model = self.model;
        let single = |query_end| Ok(vec![Party { name: target.to_string(), query_end }]);
        let name = match target {
            &Target::Address(address) => return single(QueryEnd::Address(address)),
            Target::Workload(name) => name,
        };
        if let Some(service) = target.as_service() {
            let unknown = || ReachError::Unknown { name: name.clone(), nearest: None };
            return single(QueryEnd::Service(model.state.network.services.get(&service).ok_or_else(unknown)?));
        }
        let party = |pods: Vec<usize>| Party {
            name: model.selectables[pods[0]].name().to_string(),
            query_end: QueryEnd::Pods(pods),
        };
        match self.endpoints.get(&(name.namespace.as_str(), name.name.as_str())).map(Vec::as_slice) {
            None => single(self.host_network(name)?),
            Some(&[(selectable, _)]) => Ok(vec![party(vec![selectable])]),
            Some(pods) => {
                let groups = finder.grouper().group(model, pods.iter().copied());
                Ok(groups.into_iter().map(|group| party(group.pods)).collect())
            }
        }
    }

    /// The pods of this name that use their node's network. Their template counts only while there are none.
    fn host_network(&self, name: &Name) -> Result<QueryEnd<'m>, ReachError> {
        let Some(pods) = self.others.get(&(name.namespace.as_str(), name.name.as_str())) else {
            return Err(ReachError::Unknown { name: name.clone(), nearest: None });
        };
        let mut pods: Vec<&Pod> = pods.iter().copied().filter(|pod| pod.network == PodNetwork::Host).collect();
        if pods.iter().any(|pod| !pod.is_template) {
            pods.retain(|pod| !pod.is_template);
        }
        if pods.is_empty() { Err(ReachError::Finished(name.clone())) } else { Ok(QueryEnd::HostNetwork(pods)) }
    }

    /// The workload or Service that an unknown name most likely stands for.
    pub(super) fn nearest(&self, name: &Name) -> Option<String> {
        let state = self.model.state;
        let mut known: Vec<String> = state.pods_and_templates().map(|pod| pod.workload_name().to_string()).collect();
        known.dedup();
        known.extend(state.network.services.keys().map(|service| Target::service(service).to_string()));
        nearest(&name.to_string(), known.iter().map(String::as_str)).map(str::to_owned)
    }
}

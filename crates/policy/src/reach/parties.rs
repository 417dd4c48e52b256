//! Finds the pods, Services or addresses that a question is about.

use calicogen_core::wording::nearest;
use rustc_hash::FxHashMap;

use super::question::{ReachError, Target};
use crate::model::{Model, Router, Terminal};
use crate::objects::{Name, Pod, PodNetwork};

/// A namespace and a name.
type Key<'m> = (&'m str, &'m str);

/// The pods of a model under their own name and their workload's.
#[derive(Debug)]
pub(super) struct PodsByName<'m> {
    model: &'m Model<'m>,
    /// Each with its number in the model.
    endpoints: FxHashMap<Key<'m>, Vec<(usize, &'m Pod)>>,
    /// Those that use their node's network or have finished.
    others: FxHashMap<Key<'m>, Vec<&'m Pod>>,
}

fn names(pod: &Pod) -> impl Iterator<Item = Key<'_>> {
    let workload = Some(&pod.workload).filter(|&workload| *workload != pod.name.name);
    [&pod.name.name].into_iter().chain(workload).map(|name| (pod.name.namespace.as_str(), name.as_str()))
}

/// One of the ends that a [`Target`] stands for.
pub(super) struct Party<'m> {
    pub(super) name: String,
    pub(super) terminal: Terminal<'m>,
}

impl<'m> PodsByName<'m> {
    pub(super) fn new(model: &'m Model<'m>) -> Self {
        let (mut endpoints, mut others) = (FxHashMap::<_, Vec<_>>::default(), FxHashMap::<_, Vec<_>>::default());
        for (number, pod) in model.pods() {
            names(pod).for_each(|key| endpoints.entry(key).or_default().push((number, pod)));
        }
        let all = model.state.pods.values().chain(model.state.templates.values());
        for pod in all.filter(|pod| pod.network != PodNetwork::Own) {
            names(pod).for_each(|key| others.entry(key).or_default().push(pod));
        }
        Self { model, endpoints, others }
    }

    /// One party for each group of replicas that policies can tell apart.
    pub(super) fn parties(&self, target: &Target, router: &Router<'m>) -> Result<Vec<Party<'m>>, ReachError> {
        let model = self.model;
        let single = |terminal| Ok(vec![Party { name: target.to_string(), terminal }]);
        let name = match target {
            &Target::Address(address) => return single(Terminal::Address(address)),
            Target::Workload(name) => name,
        };
        if let Some(service) = target.as_service() {
            let unknown = || ReachError::Unknown { name: name.clone(), nearest: None };
            return single(Terminal::Service(model.state.network.services.get(&service).ok_or_else(unknown)?));
        }
        let party = |pods: Vec<usize>| Party {
            name: model.selectables[pods[0]].name().to_string(),
            terminal: Terminal::Pods(pods),
        };
        match self.endpoints.get(&(name.namespace.as_str(), name.name.as_str())).map(Vec::as_slice) {
            None => single(self.on_nodes(name)?),
            Some(&[(selectable, _)]) => Ok(vec![party(vec![selectable])]),
            Some(pods) => Ok(router
                .grouper()
                .group(model, pods.iter().copied())
                .into_iter()
                .map(|group| party(group.pods))
                .collect()),
        }
    }

    /// The pods of this name that use their node's network. Their template counts only while there are none.
    fn on_nodes(&self, name: &Name) -> Result<Terminal<'m>, ReachError> {
        let Some(pods) = self.others.get(&(name.namespace.as_str(), name.name.as_str())) else {
            return Err(ReachError::Unknown { name: name.clone(), nearest: None });
        };
        let mut pods: Vec<&Pod> = pods.iter().copied().filter(|pod| pod.network == PodNetwork::Host).collect();
        if pods.iter().any(|pod| !pod.is_template) {
            pods.retain(|pod| !pod.is_template);
        }
        if pods.is_empty() { Err(ReachError::Finished(name.clone())) } else { Ok(Terminal::OnNodes(pods)) }
    }

    /// The workload or Service that an unknown name most likely stands for.
    pub(super) fn nearest(&self, name: &Name) -> Option<String> {
        let state = self.model.state;
        let all = state.pods.values().chain(state.templates.values());
        let mut known: Vec<String> = all.map(|pod| format!("{}/{}", pod.name.namespace, pod.workload)).collect();
        known.dedup();
        known.extend(state.network.services.keys().map(|service| Target::service(service).to_string()));
        nearest(&name.to_string(), known.iter().map(String::as_str)).map(str::to_owned)
    }
}

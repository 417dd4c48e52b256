//! Finds the pods, hosts or addresses that a question is about.

use std::cell::OnceCell;
use std::net::IpAddr;

use calicogen_core::net::Family;
use calicogen_core::wording::nearest;
use rustc_hash::FxHashMap;

use super::question::{ReachError, Target};
use crate::model::{End, Model, ReplicaGrouper, Selectable};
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
    grouper: OnceCell<ReplicaGrouper<'m>>,
}

fn names(pod: &Pod) -> impl Iterator<Item = Key<'_>> {
    let workload = Some(&pod.workload).filter(|&workload| *workload != pod.name.name);
    [&pod.name.name].into_iter().chain(workload).map(|name| (pod.name.namespace.as_str(), name.as_str()))
}

/// One of the ends that a [`Target`] stands for.
pub(super) struct Party<'m> {
    pub(super) name: String,
    /// The endpoint, and its number among the selectables.
    endpoint: Option<(usize, Selectable<'m>)>,
    /// The addresses that were asked for, or those of a pod on its node's network.
    addresses: Vec<IpAddr>,
    /// It stands for more than one pod, so a connection to itself may be one between replicas.
    is_several: bool,
}

impl<'m> Party<'m> {
    fn at(model: &Model<'m>, name: String, addresses: Vec<IpAddr>) -> Self {
        let selectable = addresses.iter().find_map(|&address| model.endpoints_at(address).first());
        Self {
            name,
            endpoint: selectable.map(|&selectable| (selectable, model.selectables[selectable])),
            addresses,
            is_several: false,
        }
    }

    pub(super) fn end(&self, model: &Model<'_>, family: Family) -> Option<End> {
        match (self.endpoint, self.addresses.as_slice()) {
            (Some((endpoint, _)), []) => model.end_of(endpoint, family),
            (None, []) => Some(model.end_on_a_node(family)),
            (_, addresses) => {
                addresses.iter().find(|&&address| Family::of(address) == family).map(|&at| model.end_at(at))
            }
        }
    }

    fn pod(&self) -> Option<&'m Pod> {
        match self.endpoint {
            Some((_, Selectable::Pod(pod))) if !self.is_several => Some(pod),
            _ => None,
        }
    }

    pub(super) fn is_same_pod(&self, other: &Self) -> bool {
        self.pod().zip(other.pod()).is_some_and(|(a, b)| std::ptr::eq(a, b) && !a.is_template)
    }

    pub(super) fn is_node_of(&self, other: &Self) -> bool {
        let Some(pod) = other.pod() else { return false };
        let by_name = matches!(self.endpoint, Some((_, Selectable::Host(host))) if !host.node.is_empty() && host.node == pod.node);
        by_name || (self.pod().is_none() && self.addresses.iter().any(|address| pod.node_addresses.contains(address)))
    }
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
        Self { model, endpoints, others, grouper: OnceCell::new() }
    }

    /// One party for each group of replicas that policies can tell apart.
    pub(super) fn parties(&self, target: &Target) -> Result<Vec<Party<'m>>, ReachError> {
        let model = self.model;
        let name = match target {
            Target::Address(address) => return Ok(vec![Party::at(model, target.to_string(), vec![*address])]),
            Target::Workload(name) => name,
        };
        let party = |selectable: usize, is_several| {
            let endpoint = model.selectables[selectable];
            Party {
                name: endpoint.name().to_string(),
                endpoint: Some((selectable, endpoint)),
                addresses: Vec::new(),
                is_several,
            }
        };
        match self.endpoints.get(&(name.namespace.as_str(), name.name.as_str())).map(Vec::as_slice) {
            None => self.non_endpoint(name).map(|party| vec![party]),
            Some(&[(selectable, _)]) => Ok(vec![party(selectable, false)]),
            Some(pods) => {
                let groups =
                    self.grouper.get_or_init(|| ReplicaGrouper::new(&[model])).group(model, pods.iter().copied());
                Ok(groups.iter().map(|group| party(group.pods[0], group.pods.len() > 1)).collect())
            }
        }
    }

    /// A pod on its node's network stands for the node's address.
    fn non_endpoint(&self, name: &Name) -> Result<Party<'m>, ReachError> {
        let Some(pods) = self.others.get(&(name.namespace.as_str(), name.name.as_str())) else {
            return Err(ReachError::Unknown { name: name.clone(), nearest: None });
        };
        let on_a_node = pods.iter().find(|pod| pod.network == PodNetwork::Host);
        let pod = on_a_node.ok_or_else(|| ReachError::Finished(name.clone()))?;
        let addresses = if pod.name == *name { pod.addresses.clone() } else { Vec::new() };
        Ok(Party::at(self.model, name.to_string(), addresses))
    }

    /// The workload that an unknown name most likely stands for.
    pub(super) fn nearest(&self, name: &Name) -> Option<String> {
        let all = self.model.state.pods.values().chain(self.model.state.templates.values());
        let mut known: Vec<String> = all.map(|pod| format!("{}/{}", pod.name.namespace, pod.workload)).collect();
        known.dedup();
        nearest(&name.to_string(), known.iter().map(String::as_str)).map(str::to_owned)
    }
}

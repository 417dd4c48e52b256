//! Finds the workloads of flows in the input, and makes pods of those that it lacks.

use std::collections::BTreeMap;

use super::ends::{End, Kind, is_generated, shared};
use super::log::Flows;
use crate::group::{grouped, sorted_groups};
use crate::objects::{Labels, Name, Object, Pod, PodNetwork, State};

/// The pods and templates that are endpoints, by the name of their workload.
pub(super) fn of_state(state: &State) -> BTreeMap<Name, Vec<&Pod>> {
    let endpoints = state.pods_and_templates().filter(|pod| pod.network == PodNetwork::Own);
    sorted_groups(endpoints.map(|pod| (pod.workload_name(), pod)))
}

/// Files each pod under the workload that the flows show it in, where its manifest names another: it belongs to one Job
/// of a CronJob, or has lost its owner.
pub(super) fn align(flows: &Flows, state: &mut State) {
    let observed = grouped(flows.ends.iter().filter(|end| end.kind == Kind::Pods).map(|end| (&end.name, &end.labels)));
    for pod in state.pods.values_mut() {
        let shorter =
            |name: &&str| name.rsplit_once('-').filter(|(_, last)| is_suffix(last)).map(|(stem, _)| stem.len());
        let stems = std::iter::successors(Some(pod.workload.as_str()), |name| Some(&name[..shorter(name)?]));
        let found = stems.filter_map(|stem| observed.get_key_value(&Name::new(&pod.name.namespace, stem))).next();
        let agrees = |labels: &&Labels| labels.iter().any(|(key, value)| pod.labels.get(key) == Some(value));
        if let Some((name, _)) = found.filter(|(_, labels)| labels.iter().any(agrees)) {
            pod.workload = name.name.clone();
        }
    }
}

/// Whether a controller may have added this word to a pod's name: an ordinal, a hash, or five random characters.
fn is_suffix(word: &str) -> bool {
    word.parse::<u32>().is_ok() || is_generated(word) || (word.len() == 5 && !word.contains(['a', 'e', 'i', 'o', 'u']))
}

/// Whether an end is a pod. The input knows better than the flows, in which a NetworkSet looks like one.
pub(super) fn is_pod(end: &End, state: &State) -> bool {
    let is_workload = || state.pods.contains_key(&end.name) || state.templates.contains_key(&end.name);
    end.kind == Kind::Pods && (end.account.is_some() || !state.network_sets.contains_key(&end.name) || is_workload())
}

/// What stands for some pods of the flows on both sides of a change.
#[derive(Debug, Clone)]
pub(super) struct StandIn {
    pub(super) name: Name,
    /// The input lacks it, so it has no named ports, and perhaps the wrong service account.
    pub(super) is_from_flows: bool,
}

/// Gives both states the pods of the flows. A workload that only `before` has stays missing from `after`.
pub(super) fn add_pods(flows: &Flows, before: &mut State, after: &mut State) -> Vec<Option<StandIn>> {
    align(flows, before);
    align(flows, after);
    let of_pods = flows.ends.iter().enumerate().filter(|(_, end)| is_pod(end, before) && is_pod(end, after));
    let ends_of = sorted_groups(of_pods.map(|(number, end)| (&end.name, number)));
    let known = [&*before, &*after].map(of_state);
    let mut stand_ins = vec![None; flows.ends.len()];
    let mut added: [Vec<Pod>; 2] = Default::default();
    for (name, mut ends) in ends_of {
        let pods = known.each_ref().map(|known| known.get(name).map_or(&[][..], Vec::as_slice));
        if pods.iter().all(|pods| pods.is_empty()) {
            ends.sort_by_key(|&end| &flows.ends[end].labels);
            for (index, number) in ends.into_iter().enumerate() {
                let name = Name::new(&name.namespace, &format!("{}#{}", name.name, index + 1));
                added.iter_mut().for_each(|added| added.push(pod(&flows.ends[number], name.clone())));
                stand_ins[number] = Some(StandIn { name, is_from_flows: true });
            }
            continue;
        }
        let observed = shared(ends.iter().map(|&end| &flows.ends[end].labels));
        for (side, added) in added.iter_mut().enumerate() {
            match pods[side] {
                [] if side == 0 => added.push(pod(&flows.ends[ends[0]], name.clone())),
                [template] if template.is_template => added.push(completed(template, &observed, &pods.concat())),
                _ => {}
            }
        }
        ends.into_iter().for_each(|end| stand_ins[end] = Some(StandIn { name: name.clone(), is_from_flows: false }));
    }
    for (state, pods) in [before, after].into_iter().zip(added) {
        pods.into_iter().for_each(|pod| state.put(Object::Pod(pod)));
    }
    stand_ins
}

fn pod(end: &End, name: Name) -> Pod {
    let pod = Pod { is_template: true, labels: end.labels.clone(), ..Pod::new(name) };
    Pod { service_account: end.account.clone().unwrap_or_else(|| pod.service_account.clone()), ..pod }
}

/// A template, completed with the observed labels whose keys it has neither before nor after the change.
fn completed(template: &Pod, observed: &Labels, sides: &[&Pod]) -> Pod {
    let unwritten = observed.iter().filter(|(key, _)| sides.iter().all(|pod| pod.labels.get(key).is_none()));
    Pod { labels: template.labels.iter().chain(unwritten).collect(), ..template.clone() }
}

//! Everything that is known about a cluster, by name.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use calicogen_core::Release;
use compact_str::CompactString;

use super::endpoint::{EndpointSlice, Host, Labelled, Name, NetworkSet, Pod};
use super::labels::{Identity, Labels};
use super::network::Network;
use super::policy::{Policy, PolicyKey, Tier};
use super::selection::Selection;
use crate::sets::Addresses;

/// One object that verdicts depend on.
#[derive(Debug, Clone)]
#[expect(missing_docs, reason = "each variant is named after what it holds")]
pub enum Object {
    Pod(Pod),
    Policy(Policy),
    Tier(Tier),
    NetworkSet(NetworkSet),
    Host(Host),
    Namespace(Labelled),
    ServiceAccount(Labelled),
    EndpointSlice(EndpointSlice),
}

/// What tells one [`Object`] from every other.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "each variant is named after the kind of object")]
pub enum ObjectKey {
    Pod(Name),
    /// A pod that is a template. It may share its name with a pod.
    Template(Name),
    Policy(PolicyKey),
    Tier(CompactString),
    NetworkSet(Name),
    Host(Name),
    Namespace(CompactString),
    ServiceAccount(Name),
    EndpointSlice(Name),
}

impl Object {
    /// What tells it from every other object.
    pub fn key(&self) -> ObjectKey {
        match self {
            Self::Pod(pod) if pod.is_template => ObjectKey::Template(pod.name.clone()),
            Self::Pod(pod) => ObjectKey::Pod(pod.name.clone()),
            Self::Policy(policy) => ObjectKey::Policy(policy.key.clone()),
            Self::Tier(tier) => ObjectKey::Tier(tier.name.clone()),
            Self::NetworkSet(set) => ObjectKey::NetworkSet(set.name.clone()),
            Self::Host(host) => ObjectKey::Host(host.name.clone()),
            Self::Namespace(namespace) => ObjectKey::Namespace(namespace.name.name.clone()),
            Self::ServiceAccount(account) => ObjectKey::ServiceAccount(account.name.clone()),
            Self::EndpointSlice(slice) => ObjectKey::EndpointSlice(slice.name.clone()),
        }
    }
}

/// What holds for the whole cluster.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Settings {
    /// The Calico release. Ties between policies break differently before 3.32.
    pub release: Release,
    /// Whether staged policies count as if enforced, each in place of the enforced policy of the same name.
    pub staged: bool,
    /// The ranges that pods get their addresses from; empty if they are not known.
    pub pod_ranges: Addresses,
    /// The ranges of node addresses; empty if they are not known.
    pub node_ranges: Addresses,
    /// The UDP port that pods may not send to, unless Felix's `allowVXLANPacketsFromWorkloads` is set.
    pub blocked_vxlan_port: Option<u16>,
    /// Whether pods may not send IP-in-IP, as without Felix's `allowIPIPPacketsFromWorkloads`.
    pub blocks_ipip: bool,
}

impl Settings {
    /// Felix's default `vxlanPort`.
    pub const VXLAN_PORT: u16 = 4789;
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            release: Release::default(),
            staged: false,
            pod_ranges: Addresses::default(),
            node_ranges: Addresses::default(),
            blocked_vxlan_port: Some(Self::VXLAN_PORT),
            blocks_ipip: true,
        }
    }
}

/// The objects of a cluster. They are kept sorted, so the order in which they came changes nothing.
#[derive(Debug, Clone, Default)]
pub struct State {
    /// What holds for the whole cluster.
    pub settings: Settings,
    pub(crate) pods: BTreeMap<Name, Pod>,
    pub(crate) templates: BTreeMap<Name, Pod>,
    pub(crate) policies: BTreeMap<PolicyKey, Arc<Policy>>,
    pub(crate) tiers: BTreeMap<CompactString, Tier>,
    pub(crate) network_sets: BTreeMap<Name, NetworkSet>,
    pub(crate) hosts: BTreeMap<Name, Host>,
    pub(crate) namespaces: BTreeMap<CompactString, Labels>,
    pub(crate) accounts: BTreeMap<Name, Labels>,
    pub(crate) slices: BTreeMap<Name, EndpointSlice>,
    pub(crate) network: Network,
    /// Whether the input names the release. If not, the built-in tiers of all releases count.
    pub(crate) names_release: bool,
}

impl State {
    /// Adds an object, in place of any with the same key.
    pub fn put(&mut self, object: Object) {
        match object {
            Object::Pod(pod) if pod.is_template => drop(self.templates.insert(pod.name.clone(), pod)),
            Object::Pod(pod) => drop(self.pods.insert(pod.name.clone(), pod)),
            Object::Policy(policy) => drop(self.policies.insert(policy.key.clone(), Arc::new(policy))),
            Object::Tier(tier) => drop(self.tiers.insert(tier.name.clone(), tier)),
            Object::NetworkSet(set) => drop(self.network_sets.insert(set.name.clone(), set)),
            Object::Host(host) => drop(self.hosts.insert(host.name.clone(), host)),
            Object::Namespace(namespace) => drop(self.namespaces.insert(namespace.name.name, namespace.labels)),
            Object::ServiceAccount(account) => drop(self.accounts.insert(account.name, account.labels)),
            Object::EndpointSlice(slice) => drop(self.slices.insert(slice.name.clone(), slice)),
        }
    }

    /// Removes an object, if it is there.
    pub fn remove(&mut self, key: &ObjectKey) {
        match key {
            ObjectKey::Pod(name) => drop(self.pods.remove(name)),
            ObjectKey::Template(name) => drop(self.templates.remove(name)),
            ObjectKey::Policy(key) => drop(self.policies.remove(key)),
            ObjectKey::Tier(name) => drop(self.tiers.remove(name)),
            ObjectKey::NetworkSet(name) => drop(self.network_sets.remove(name)),
            ObjectKey::Host(name) => drop(self.hosts.remove(name)),
            ObjectKey::Namespace(name) => drop(self.namespaces.remove(name)),
            ObjectKey::ServiceAccount(name) => drop(self.accounts.remove(name)),
            ObjectKey::EndpointSlice(name) => drop(self.slices.remove(name)),
        }
    }

    /// Whether there is any pod or template.
    pub fn has_workloads(&self) -> bool {
        !self.pods.is_empty() || !self.templates.is_empty()
    }

    pub(crate) fn pods_and_templates(&self) -> impl Iterator<Item = &Pod> {
        self.pods.values().chain(self.templates.values())
    }

    pub(crate) fn has_host_matching(&self, selection: &Selection) -> bool {
        self.hosts.values().any(|host| selection.matches(&self.identity(&host.name, &host.labels)))
    }

    /// Whether any node has a host endpoint, in the input or not.
    pub(crate) fn has_hosts(&self) -> bool {
        !self.hosts.is_empty() || self.network.has_automatic_endpoints
    }

    /// The namespaces that are in the input or hold a workload.
    pub(crate) fn known_namespaces(&self) -> BTreeSet<&str> {
        let of_workloads = self.pods_and_templates().map(|pod| &pod.name.namespace);
        of_workloads.chain(self.namespaces.keys()).map(CompactString::as_str).collect()
    }

    /// If there is no workload here, takes those of `other`, with the namespaces, accounts, Services and
    /// EndpointSlices that are missing.
    pub fn adopt_workloads(&mut self, other: &Self) {
        if self.has_workloads() {
            return;
        }
        (self.pods, self.templates) = (other.pods.clone(), other.templates.clone());
        self.network.pod_details = other.network.pod_details.clone();
        add_missing(&mut self.network.services, &other.network.services);
        add_missing(&mut self.network.ready_backends, &other.network.ready_backends);
        add_missing(&mut self.slices, &other.slices);
        add_missing(&mut self.namespaces, &other.namespaces);
        add_missing(&mut self.accounts, &other.accounts);
    }

    /// Takes what `other` only says about the cluster and cannot change there: its release, its ranges, and the
    /// workloads that are missing here.
    pub fn adopt_description(&mut self, other: &Self) {
        (self.settings.release, self.names_release) = (other.settings.release, other.names_release);
        self.settings.pod_ranges = other.settings.pod_ranges.clone();
        self.settings.node_ranges = other.settings.node_ranges.clone();
        add_missing(&mut self.pods, &other.pods);
        add_missing(&mut self.templates, &other.templates);
        add_missing(&mut self.network.pod_details, &other.network.pod_details);
        add_missing(&mut self.namespaces, &other.namespaces);
        add_missing(&mut self.accounts, &other.accounts);
    }

    /// What selectors see of an object that is no pod.
    pub(crate) fn identity<'s>(&'s self, name: &'s Name, own: &'s Labels) -> Identity<'s> {
        let namespace_labels = self.namespaces.get(&name.namespace);
        Identity { own, namespace: name.namespace(), namespace_labels, account: None, account_labels: None }
    }

    pub(crate) fn pod_identity<'s>(&'s self, pod: &'s Pod) -> Identity<'s> {
        let account_labels = self.accounts.get(&Name::new(&pod.name.namespace, &pod.service_account));
        Identity { account: Some(&pod.service_account), account_labels, ..self.identity(&pod.name, &pod.labels) }
    }
}

fn add_missing<K: Ord + Clone, V: Clone>(own: &mut BTreeMap<K, V>, other: &BTreeMap<K, V>) {
    *own = other.clone().into_iter().chain(std::mem::take(own)).collect();
}

//! All inputs of one run, read and rendered.

use std::collections::BTreeMap;

use ipnet::IpNet;

use crate::calico::document::Document;
use crate::calico::kind::Kind;
use crate::codes::{Release, Severity, Version};
use crate::text::origin::Origin;

/// What the checks may assume about the cluster: the inventory's `cluster`.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct ClusterFacts {
    /// The pod ranges as declared to kubeadm or OpenShift.
    pub pod_cidrs: Vec<IpNet>,
    /// The ranges of Service addresses.
    pub service_cidrs: Vec<IpNet>,
    /// The ranges of node addresses.
    pub node_cidrs: Vec<IpNet>,
}

/// The keys of an inventory that render nothing.
#[derive(Debug, Clone, Default)]
pub struct Settings {
    /// The Calico version, if one was named.
    pub version: Option<Version>,
    /// Facts for the checks.
    pub cluster: ClusterFacts,
    /// The severity that a rule's findings get instead of their own; `None` switches the rule off.
    pub checks: BTreeMap<String, Option<Severity>>,
    /// Who owns the applied objects.
    pub name: Option<String>,
    /// The guards to lift.
    pub allow: Vec<String>,
}

impl Settings {
    /// The version that was named, or else the newest release.
    pub fn version_or_newest(&self) -> Version {
        self.version.unwrap_or_else(|| Release::NEWEST.into())
    }

    /// The release to check against.
    pub fn release(&self) -> Release {
        self.version.map(Version::release).unwrap_or_default()
    }
}

/// All inputs of one run.
#[derive(Debug, Clone, Default)]
pub struct Project {
    /// What the inventories render, then the manifests of every kind in the order given.
    pub documents: Vec<Document>,
    /// The inventory's settings, with the caller's on top.
    pub settings: Settings,
    /// The merged inventory as it was written, if there was one.
    pub inventory: Option<Origin>,
    /// The files inside folders that hold nothing of ours.
    pub files_passed_over: usize,
}

impl Project {
    /// The release to check against.
    pub fn release(&self) -> Release {
        self.settings.release()
    }

    /// The documents of one Calico kind.
    pub fn of_kind(&self, kind: impl Into<Kind>) -> impl Iterator<Item = &Document> {
        let kind = kind.into();
        self.documents.iter().filter(move |document| document.calico_kind() == Some(kind))
    }

    /// A top-level key of the inventory as it was written, such as `workloads` or `expect`.
    pub fn section(&self, key: &str) -> Option<Origin> {
        self.inventory.as_ref()?.get(key)
    }
}

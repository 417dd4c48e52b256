//! The one list of rules, by subject.

use std::sync::LazyLock;

use super::rule::Rule;
use super::{
    bgp, bundle, cluster, components, controllers, data, health, hosts, images, input, installation,
    installation_pools, installs, inventory, metadata, nodes, nomad, policies, policy_lints, pools, protocol, schema,
    values, verdicts,
};

/// The rules about one thing. Each subject is a page of the rule reference.
#[derive(Debug)]
pub struct Subject {
    /// The name of its page.
    pub name: &'static str,
    /// The heading of its page.
    pub title: &'static str,
    /// Its rules.
    pub rules: &'static [&'static Rule],
}

/// What `validate` finds in inventories and manifests.
pub const RESOURCE_SUBJECTS: &[Subject] = &[
    Subject { name: "input", title: "Reading files", rules: input::RULES },
    Subject { name: "inventory", title: "Inventories", rules: inventory::RULES },
    Subject { name: "schema", title: "Kinds and schemas", rules: schema::RULES },
    Subject { name: "metadata", title: "Names, labels and annotations", rules: metadata::RULES },
    Subject { name: "values", title: "Selectors, addresses, ports and other values", rules: values::RULES },
    Subject { name: "policies", title: "Policies and tiers", rules: policies::RULES },
    Subject { name: "policy-lints", title: "Policies that miss their aim", rules: policy_lints::RULES },
    Subject { name: "verdicts", title: "Verdicts and expectations", rules: verdicts::RULES },
    Subject { name: "pools", title: "IP pools", rules: pools::RULES },
    Subject { name: "controllers", title: "kube-controllers, IPAM and its annotations", rules: controllers::RULES },
    Subject { name: "bgp", title: "BGP", rules: bgp::RULES },
    Subject { name: "nodes", title: "Nodes, their sessions and their routes", rules: nodes::RULES },
    Subject { name: "hosts", title: "Felix, hosts, the MTU and Services", rules: hosts::RULES },
    Subject { name: "installation", title: "The Installation's network", rules: installation::RULES },
    Subject { name: "installation-pools", title: "The Installation's pools", rules: installation_pools::RULES },
    Subject { name: "components", title: "The Installation's components", rules: components::RULES },
    Subject { name: "installs", title: "Chart values and manifest installs", rules: installs::RULES },
    Subject { name: "images", title: "Images", rules: images::RULES },
];

/// What the other commands find.
pub const OTHER_SUBJECTS: &[Subject] = &[
    Subject { name: "data", title: "Hiera data and Ansible variables", rules: data::RULES },
    Subject { name: "bundle", title: "CRD bundles", rules: bundle::RULES },
    Subject { name: "nomad", title: "Nomad hosts", rules: nomad::RULES },
    Subject { name: "cluster", title: "Live clusters and guards", rules: cluster::RULES },
    Subject { name: "health", title: "The health of a running cluster", rules: health::RULES },
    Subject { name: "protocol", title: "The JSON protocol", rules: protocol::RULES },
];

/// Every rule.
pub fn all() -> &'static [&'static Rule] {
    static ALL: LazyLock<Vec<&Rule>> = LazyLock::new(|| {
        RESOURCE_SUBJECTS.iter().chain(OTHER_SUBJECTS).flat_map(|subject| subject.rules).copied().collect()
    });
    &ALL
}

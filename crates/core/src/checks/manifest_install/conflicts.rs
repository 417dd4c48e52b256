//! calico-node's variables against each other, its probes and the cluster's ranges.

use crate::calico::default_block_size;
use crate::calico::manifest_install::{BACKEND, CalicoNode, pool_variable, switch, tunnel_mode};
use crate::calico::net::{Cidr, Family};
use crate::calico::project::Project;
use crate::checks::check::{Check, ProjectReporter};
use crate::codes::installs::CONFLICTING_NODE_VARIABLES;

pub(super) const CHECKS: &[Check] = &[Check::project(&CONFLICTING_NODE_VARIABLES, check)];

const IPIP: &str = "CALICO_IPV4POOL_IPIP";

fn check(project: &Project, report: &mut ProjectReporter) {
    for node in CalicoNode::all(&project.documents) {
        let mut conflicts = Conflicts { node: &node, report };
        conflicts.backend();
        for family in Family::BOTH {
            conflicts.pool(project, family);
        }
    }
}

struct Conflicts<'c, 'd, 'r> {
    node: &'c CalicoNode<'d>,
    report: &'c mut ProjectReporter<'r>,
}

impl Conflicts<'_, '_, '_> {
    /// Reports the variable `name`, and shows the `other` that it contradicts.
    fn add(&mut self, name: &str, other: &str, message: String, help: &str) {
        let Some(variable) = self.node.variable(name) else { return };
        let finding = self.report.add(variable.document, variable.field, message).help(help);
        if let Some(other) = self.node.variable(other) {
            finding.label(other.document.place(other.field), other.name);
        }
    }

    fn tunnels(&self, name: &str) -> bool {
        self.node.text(name).and_then(tunnel_mode).is_some_and(|mode| mode != "Never")
    }

    fn backend(&mut self) {
        let (node, backend) = (self.node, self.node.text(BACKEND));
        let makes_pool = !self.node.makes_no_pools() && node.text("CALICO_IPV4POOL_CIDR") != Some("none");
        // From 3.33 on, Felix programs the routes of IP-in-IP unasked.
        let needs_bird = node.version().is_some_and(|version| version.minor < 33)
            && node.text("FELIX_PROGRAMCLUSTERROUTES") == Some("");
        if makes_pool && self.tunnels(IPIP) && self.tunnels("CALICO_IPV4POOL_VXLAN") {
            let message = "a pool has IP-in-IP or VXLAN, so calico-node cannot make this one and exits".to_owned();
            self.add("CALICO_IPV4POOL_VXLAN", IPIP, message, "set one of the two to `Never`");
        } else if makes_pool && self.tunnels(IPIP) && backend == Some("vxlan") && needs_bird {
            let message = "IP-in-IP gets its routes from BIRD, which the backend `vxlan` does not start".to_owned();
            self.add(IPIP, BACKEND, message, "set this to `Never`, and CALICO_IPV4POOL_VXLAN to `Always`");
        }
        if let Some(backend @ ("vxlan" | "none")) = backend {
            let probes = ["livenessProbe.exec.command", "readinessProbe.exec.command"];
            let arguments = probes.into_iter().flat_map(|keys| node.container.dig(keys).items());
            for argument in arguments.filter(|argument| argument.as_str().is_some_and(|text| text.contains("-bird"))) {
                let message = format!("the backend `{backend}` does not start BIRD, so this probe always fails");
                self.report.add(node.document, argument, message).help("remove this argument");
            }
        }
        if matches!(backend, Some("" | "bird"))
            && node.text("IP") == Some("none")
            && node.text("CALICO_ROUTER_ID") == Some("")
        {
            let message = "BIRD takes its router ID from the node's IPv4 address, and this node gets none".to_owned();
            self.add("IP", "", message, "set CALICO_ROUTER_ID to `hash`");
        }
    }

    fn pool(&mut self, project: &Project, family: Family) {
        let [name, size_name] = ["CIDR", "BLOCK_SIZE"].map(|part| pool_variable(family, part));
        let Some(text) = self.node.text(&name).filter(|text| !text.is_empty()) else { return };
        if self.node.makes_no_pools() {
            let message = "calico-node exits when it is given a pool's range and told to make no pools".to_owned();
            return self.add(&name, "NO_DEFAULT_POOLS", message, "remove one of the two");
        }
        let Some(cidr) = Cidr::parse(text).ok().filter(|cidr| cidr.family() == family) else { return };
        if family == Family::V6 && self.node.text("FELIX_IPV6SUPPORT").and_then(switch) == Some(false) {
            let message = "calico-node makes no IPv6 pool while Felix has IPv6 switched off".to_owned();
            self.add(&name, "FELIX_IPV6SUPPORT", message, "set FELIX_IPV6SUPPORT to `true`");
        }
        let size = match self.node.text(&size_name) {
            Some("") => Some(default_block_size(family)),
            text => text.and_then(|text| text.parse().ok()),
        };
        if let Some(size) = size.filter(|&size| size < i64::from(cidr.prefix_len())) {
            let message = format!("{cidr} is smaller than one block of /{size}, so calico-node cannot make the pool");
            self.add(&name, &size_name, message, &format!("widen the range, or raise {size_name}"));
        }
        let cluster = &project.settings.cluster;
        for (ranges, owners) in [(&cluster.service_cidrs, "Services"), (&cluster.node_cidrs, "nodes")] {
            if let Some(range) = ranges.iter().find(|&&range| cidr.overlaps(range.into())) {
                let message = format!("{cidr} overlaps {range}, the range of the cluster's {owners}");
                self.add(&name, "", message, "give the pods a range of their own");
            }
        }
        let mut declared =
            cluster.pod_cidrs.iter().map(|&range| Cidr::from(range)).filter(|range| range.family() == family);
        if let Some(first) = declared.clone().next().filter(|_| !declared.any(|range| range.contains(cidr))) {
            let message = format!("{cidr} lies outside the cluster's pod range {first}");
            self.add(&name, "", message, "kube-proxy treats addresses outside that range as foreign");
        }
    }
}

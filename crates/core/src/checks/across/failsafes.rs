//! Deny rules against the failsafe ports, which Felix accepts before any policy.

use std::collections::BTreeSet;

use crate::calico::document::Document;
use crate::calico::failsafe::{self, FailsafePort};
use crate::calico::kind::Kind;
use crate::calico::node::Nodes;
use crate::calico::project::Project;
use crate::calico::{
    Action, AutomaticEndpoints, Direction, FelixConfigurations, FelixSettings, HostEndpoint, PolicyRule, Resource,
    Side, pod_scope,
};
use crate::checks::check::{Check, ProjectReporter};
use crate::codes::hosts as codes;

pub(super) const CHECKS: &[Check] = &[Check::project(&codes::DENY_OF_FAILSAFE_PORT, deny_of_failsafe_port)];

/// A wider range of ports is not aimed at one service, and keeping the failsafe ports open under such a rule is what
/// they are for.
const NARROW_RANGE: usize = 4;

/// The labels of a host endpoint, and the settings of the Felix that guards it.
type Host<'a> = (Vec<(&'a str, &'a str)>, FelixSettings<'a>);

fn deny_of_failsafe_port(project: &Project, report: &mut ProjectReporter) {
    let denies_ports = |policy: &&Document| {
        let mut rules = Direction::BOTH.into_iter().flat_map(|direction| policy.spec().get(direction.key()).items());
        rules.any(|rule| rule.get("action").is("Deny") && rule.dig("destination.ports").is_set())
    };
    let policies: Vec<_> =
        Kind::GLOBAL_POLICIES.iter().flat_map(|&kind| project.of_kind(kind)).filter(denies_ports).collect();
    if policies.is_empty() {
        return;
    }
    let (configurations, nodes) = (FelixConfigurations::among(&project.documents), Nodes::of(project));
    let automatic = AutomaticEndpoints::among(&project.documents);
    let automatic: Vec<_> = automatic.iter().flat_map(|it| nodes.iter().flat_map(|node| it.of(node))).collect();
    let hosts = hosts(project.of_kind(Kind::HostEndpoint).chain(&automatic), &nodes, &configurations);
    for document in policies {
        let resource = Resource::new(document, Kind::GlobalNetworkPolicy, project.release());
        let selector = resource.spec_selectors.iter().find(|selector| selector.field.name() == "selector");
        let selects = |(labels, _): &&Host<'_>| {
            let label = |key: &str| labels.iter().find(|label| label.0 == key).map(|label| label.1);
            selector.is_none_or(|selector| selector.parsed.as_ref().is_ok_and(|parsed| parsed.matches(&label)))
        };
        let settings = match hosts.iter().find(selects) {
            _ if pod_scope(&resource.spec_selectors).is_some() => continue,
            Some(&(_, settings)) => settings,
            // Such a policy is for hosts, whether or not the input has them.
            None if resource.policy().host_option().is_some() => configurations.cluster_wide(),
            None => continue,
        };
        let is_in_force = |rule: &&PolicyRule<'_>| resource.policy().directions().contains(rule.direction);
        for rule in resource.rules.iter().filter(|rule| rule.action == Some(Action::Deny)).filter(is_in_force) {
            check_rule(document, rule, settings, report);
        }
    }
}

fn hosts<'a>(
    endpoints: impl Iterator<Item = &'a Document>,
    nodes: &'a Nodes,
    configurations: &FelixConfigurations<'a>,
) -> Vec<Host<'a>> {
    let on_node = |name: &str| configurations.on_node(name, &|key| nodes.named(name)?.label(key));
    let host = |endpoint: &'a Document| {
        let labels =
            endpoint.metadata().get("labels").entries().filter_map(|(key, value)| Some((key, value.as_str()?)));
        (labels.collect(), on_node(HostEndpoint::of(endpoint).node()))
    };
    endpoints.map(host).collect()
}

fn check_rule(document: &Document, rule: &PolicyRule<'_>, settings: FelixSettings<'_>, report: &mut ProjectReporter) {
    let peer = rule.peer_side();
    let peers: Vec<_> =
        rule.cidrs().filter(|(entry, _)| entry.side == peer && !entry.negated).map(|(_, net)| net.net()).collect();
    // A failsafe port that is open to one range only leaves a Deny of everyone else in force.
    let defeats = |open: &FailsafePort| {
        rule.protocol == Some(open.protocol)
            && open.net.is_none_or(|range| !peers.is_empty() && peers.iter().all(|net| range.net().contains(net)))
    };
    let open: BTreeSet<u16> =
        failsafe::ports(&settings, rule.direction).into_iter().filter(defeats).map(|open| open.port).collect();
    let key = failsafe::key(rule.direction);
    for entry in rule.ports.iter().filter(|entry| entry.side == Side::Destination && !entry.negated) {
        let numbers =
            entry.parsed.as_ref().ok().and_then(|port| port.numbers()).filter(|numbers| numbers.len() <= NARROW_RANGE);
        let Some(port) = numbers.and_then(|mut numbers| numbers.find(|port| open.contains(port))) else { continue };
        let finding = report
            .add(
                document,
                &entry.field,
                format!("{port} is a failsafe port, which stays open on hosts whatever this rule says"),
            )
            .help(format!("set the FelixConfiguration's `{key}` to a list without it, or give its entry a `net`"));
        if let Some(source) = settings.source(key) {
            finding.label(source.place(source.spec().get(key)), "the failsafe ports");
        }
    }
}

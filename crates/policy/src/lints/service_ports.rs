//! Rules that name a Service's port, which the packet no longer has when it meets them.

use std::cell::OnceCell;

use calicogen_core::codes::verdicts::SERVICE_PORT_IN_POLICY;
use calicogen_core::net::Protocol;
use calicogen_core::{Field, Report};
use rustc_hash::{FxHashMap, FxHashSet};

use super::context::Context;
use crate::group::{Grouped, grouped};
use crate::model::Selectable;
use crate::objects::{Direction, Name, NamedPort, Pod, Policy, Rule, Selection, Service, ServicePort, TargetPort};
use crate::read::container_ports;
use crate::sets::Traffic;

/// A single port as a rule names it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Written<'a> {
    Number(u16),
    Name(&'a str),
}

impl ServicePort {
    /// Its port, name and node port, as far as they differ from its `targetPort`: each with what to call it.
    fn aliases(&self) -> impl Iterator<Item = (Written<'_>, &'static str)> {
        let target = match &self.target {
            &TargetPort::Number(number) => Written::Number(number),
            TargetPort::Name(name) => Written::Name(name),
        };
        let node_port = self.node_port.map(|number| (Written::Number(number), "node port"));
        let own = [(Written::Number(self.port), "port"), (Written::Name(&self.name), "port name")];
        own.into_iter().chain(node_port).filter(move |&(alias, _)| alias != target)
    }
}

/// What a rule should have named.
#[derive(Clone)]
struct Mistake<'a> {
    service: &'a Service,
    role: &'static str,
    /// The pod and the port that it listens on; `None` at a host.
    target: Option<(&'a Pod, Traffic)>,
}

/// A port, and the selections that its destination is in.
type Key<'a> = (Protocol, Written<'a>, Option<&'a Selection>, Option<&'a Selection>);

struct Search<'c, 'a> {
    context: &'c Context<'a>,
    by_namespace: Grouped<&'a str, &'a Service>,
    declared: OnceCell<FxHashMap<Name, Traffic>>,
    known: FxHashMap<Key<'a>, Option<Mistake<'a>>>,
}

pub(super) fn check(context: &Context<'_>, report: &mut Report) {
    let services = || context.state.network.services.values();
    let ports = services().flat_map(|service| &service.ports);
    let suspects: FxHashSet<_> = ports.flat_map(|port| port.aliases().map(|it| (port.protocol, it.0))).collect();
    if suspects.is_empty() {
        return;
    }
    let by_namespace = grouped(services().map(|service| (service.name.namespace.as_str(), service)));
    let mut search = Search { context, by_namespace, declared: OnceCell::new(), known: FxHashMap::default() };
    for (_, policy) in context.for_pods() {
        let Some(document) = policy.document.and_then(|number| context.project.documents.get(number)) else { continue };
        for direction in Direction::BOTH {
            for rules in policy.rules(direction).chunk_by(|a, b| a.position == b.position) {
                let field = document.spec().get(direction.key()).item(rules[0].position);
                for (written, field) in single_ports(&field, policy) {
                    let protocols = [Protocol::TCP, Protocol::UDP, Protocol::SCTP].into_iter();
                    let mut protocols = protocols.filter(|&protocol| suspects.contains(&(protocol, written)));
                    if let Some(found) =
                        protocols.find_map(|it| search.mistake(policy, direction, rules, (it, written)))
                    {
                        let (message, help) = words(written, &found);
                        context.raise(report, &SERVICE_PORT_IN_POLICY, policy, field.path(), message).help(help);
                    }
                }
            }
        }
    }
}

/// The destination ports of a written rule that are no ranges.
fn single_ports<'a>(rule: &Field<'a>, policy: &Policy) -> Vec<(Written<'a>, Field<'a>)> {
    const IN_AN_ENTRY: [&str; 7] = [
        "port",
        "portNumber.port",
        "namedPort",
        "destinationNamedPort",
        "tcp.destinationPort.number",
        "udp.destinationPort.number",
        "sctp.destinationPort.number",
    ];
    let fields: Vec<Field<'a>> = if policy.key.kind.is_calico() {
        rule.dig("destination.ports").items().collect()
    } else {
        let entries = rule.get("ports").items().chain(rule.get("protocols").items());
        entries.filter(|it| !it.get("endPort").is_set()).flat_map(|it| IN_AN_ENTRY.map(|keys| it.dig(keys))).collect()
    };
    let written = |field: &Field<'a>| match field.as_str() {
        Some(text) => Some(text.parse().map_or(Written::Name(text), Written::Number)),
        None => field.as_i64()?.try_into().ok().map(Written::Number),
    };
    fields.into_iter().filter_map(|field| Some((written(&field)?, field))).collect()
}

/// Whether a rule matches a port of this number or name.
fn names(rule: &Rule, protocol: Protocol, written: Written<'_>) -> bool {
    let ports = rule.destination.ports.as_deref();
    match written {
        Written::Number(number) => rule.matches_port(&Traffic::port(protocol, number)),
        Written::Name(name) => {
            rule.traffic.overlaps(&Traffic::protocol(protocol))
                && ports.is_some_and(|ports| ports.names.iter().any(|own| own == name))
        }
    }
}

impl<'a> Search<'_, 'a> {
    /// `rules` are all that one written rule became. The port must be wrong for each that names it.
    fn mistake(
        &mut self,
        policy: &'a Policy,
        direction: Direction,
        rules: &'a [Rule],
        (protocol, written): (Protocol, Written<'a>),
    ) -> Option<Mistake<'a>> {
        let subject = (direction == Direction::Ingress).then_some(&policy.subject);
        let mut first = None;
        for rule in rules.iter().filter(|rule| names(rule, protocol, written)) {
            let key = (protocol, written, subject, rule.destination.selection.as_ref());
            if !self.known.contains_key(&key) {
                self.known.insert(key, self.at_destinations(key));
            }
            first = first.or(Some(self.known[&key].clone()?));
        }
        // Some write both ports to be safe, and then nothing is amiss.
        let names_target = |(pod, target): &(&Pod, Traffic)| {
            let mut alike = policy.rules(direction).iter().filter(|rule| rule.action == rules[0].action);
            let own = || pod.ports.iter().filter(|port| port.traffic() == *target);
            alike.any(|rule| {
                let has_same_peer = rules.iter().any(|it| it.source == rule.source)
                    && rules.iter().any(|it| it.destination.selection == rule.destination.selection);
                has_same_peer
                    && (rule.matches_port(target) || own().any(|it| names(rule, protocol, Written::Name(&it.name))))
            })
        };
        first.filter(|found| !found.target.as_ref().is_some_and(names_target))
    }

    /// The mistake, if a destination is behind a Service with this port and none may listen on it.
    fn at_destinations(&self, (protocol, written, subject, peer): Key<'a>) -> Option<Mistake<'a>> {
        let (state, mut found) = (self.context.state, None);
        for destination in self.context.model().select(subject.or(peer)?) {
            match destination {
                Selectable::Pod(pod) if peer.is_none_or(|peer| peer.matches(&state.pod_identity(pod))) => {
                    if self.may_listen(pod, protocol, written) {
                        return None;
                    }
                    found = found
                        .or_else(|| self.services_of(pod).find_map(|it| mistake_in(it, protocol, written, Some(pod))));
                }
                Selectable::Host(_) => {
                    let mut services = state.network.services.values();
                    let node_port = || services.find_map(|service| mistake_in(service, protocol, written, None));
                    found = Some(found.filter(|it: &Mistake<'_>| it.role == "node port").or_else(node_port)?);
                }
                // A network set is no subject, and as a peer it may listen on anything.
                Selectable::Set(_) if subject.is_none() => return None,
                _ => {}
            }
        }
        found
    }

    fn services_of(&self, pod: &'a Pod) -> impl Iterator<Item = &'a Service> {
        let services = self.by_namespace.get(pod.name.namespace.as_str()).into_iter().flatten().copied();
        services.filter(|service| service.selects(pod))
    }

    /// A pod that declares no port, and that no Service sends anything to, may listen on any.
    fn may_listen(&self, pod: &'a Pod, protocol: Protocol, written: Written<'_>) -> bool {
        let number = match written {
            Written::Name(name) => return pod.ports.iter().any(|port| port.name == name),
            Written::Number(number) => number,
        };
        let declared =
            self.declared.get_or_init(|| self.context.project.documents.iter().filter_map(container_ports).collect());
        let named = pod.ports.iter().map(NamedPort::traffic);
        let targets = self.services_of(pod).flat_map(|service| &service.ports).filter_map(|port| port.on(pod));
        let all: Traffic = named.chain(targets).chain(declared.get(&pod.name).cloned()).collect();
        all.is_empty() || all.covers(&Traffic::port(protocol, number))
    }
}

/// Without a pod, only a node port counts.
fn mistake_in<'a>(
    service: &'a Service,
    protocol: Protocol,
    written: Written<'_>,
    pod: Option<&'a Pod>,
) -> Option<Mistake<'a>> {
    service.ports.iter().filter(|port| port.protocol == protocol && !service.is_headless).find_map(|port| {
        let (_, role) =
            port.aliases().find(|&(alias, role)| alias == written && (pod.is_some() || role == "node port"))?;
        let target = match pod {
            Some(pod) => Some((pod, port.on(pod)?)),
            None => None,
        };
        Some(Mistake { service, role, target })
    })
}

fn words(written: Written<'_>, Mistake { service, role, target }: &Mistake<'_>) -> (String, String) {
    let written = match written {
        Written::Number(number) => number.to_string(),
        Written::Name(name) => format!("`{name}`"),
    };
    let named = format!("{written} is the {role} of the Service {}", service.name);
    match target {
        Some((pod, port)) => (
            format!("{named}, but policy sees the port of {}", pod.workload_name()),
            format!("name the pod's port, {port}: a Service is translated before any pod's policy applies"),
        ),
        None => (
            format!("{named}, which is translated before this policy sees the packet"),
            "set `preDNAT: true` and `applyOnForward: true` to filter a node port".to_owned(),
        ),
    }
}

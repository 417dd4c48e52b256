//! Converts Calico's own kinds, as `core` has parsed them. The checks report what is invalid in them.

use std::sync::Arc;

use calicogen_core::Kind;
use calicogen_core::calico::{self, Class, Entry, HostEndpoint, HostOption, Icmp, Owner, PolicyRule, Resource, tiers};
use calicogen_core::net::{Cidr, CidrError, Family, Port, Protocol};
use calicogen_core::selector::Selector;
use compact_str::CompactString;
use smallvec::SmallVec;

use super::fields::{labels, namespaced_name};
use super::terms::{LabelsOf, Terms};
use crate::objects::{
    Direction, Host, Name, NamedPort, NetworkSet, Object, Policy, PolicyKey, PolicyKind, Ports, Profiles, Rule,
    Selection, Side, Stage, Term, Tier, all_of, keys, selector_has,
};
use crate::sets::{Addresses, Families, Traffic};

const PORT_PROTOCOLS: [Protocol; 3] = [Protocol::TCP, Protocol::UDP, Protocol::SCTP];

/// The object that a resource is, if it is one that selectors find or that holds rules.
pub(super) fn object(resource: &Resource<'_>, terms: &mut Terms) -> Option<Object> {
    let Resource { document, kind, .. } = *resource;
    let name = || if kind.is_namespaced() { namespaced_name(document) } else { Name::global(document.name()) };
    let labels = || labels(&document.metadata().get("labels"));
    match (kind.row().class, kind) {
        (Class::Policy | Class::StagedPolicy, _) => policy(resource, name(), terms).map(Object::Policy),
        (Class::NetworkSet, _) => {
            let addresses = Addresses::of_nets(resource.nets.iter().filter_map(|(_, net)| net.ok()).map(Cidr::net));
            Some(Object::NetworkSet(NetworkSet { name: name(), labels: labels(), addresses }))
        }
        (_, Kind::Tier) => {
            let tier = tiers::Tier::of(&resource.spec);
            let (order, passes) = (order(tier.order), tier.default_action == "Pass");
            Some(Object::Tier(Tier { name: document.name().into(), order, passes }))
        }
        (_, Kind::HostEndpoint) => {
            let host = HostEndpoint::of(document);
            let port = |(name, protocol, port): (&str, _, _)| NamedPort { name: name.into(), protocol, port };
            Some(Object::Host(Host {
                name: name(),
                node: host.node().into(),
                labels: labels(),
                addresses: host.expected_ips().collect(),
                ports: host.ports().map(port).collect(),
                profiles: match host.first_profile() {
                    None => Profiles::None,
                    Some("projectcalico-default-allow") => Profiles::Allow,
                    Some(_) => Profiles::Unknown,
                },
            }))
        }
        _ => None,
    }
}

fn order(written: Option<f64>) -> f64 {
    // Adding zero makes -0 the same order as 0.
    written.map_or(f64::INFINITY, |order| order + 0.0)
}

fn policy(resource: &Resource<'_>, name: Name, terms: &mut Terms) -> Option<Policy> {
    let (written, namespace) = (resource.policy(), name.namespace());
    let subject = subject(resource, namespace, terms).filter(|_| resource.fatal_blank_selector().is_none())?;
    let directions = written.directions();
    let [ingress, egress] = Direction::BOTH.map(|direction| {
        let listed = resource.rules.iter().filter(|rule| rule.direction == direction);
        directions.contains(direction).then(|| rules(listed, namespace, terms))
    });
    let kind = if resource.kind.is_namespaced() { PolicyKind::Namespaced } else { PolicyKind::Global };
    Some(Policy {
        key: PolicyKey { name, kind, staged: resource.kind.is_staged() },
        tier: written.tier().into(),
        order: order(written.order()),
        subject,
        stage: match written.host_option() {
            Some(HostOption::DoNotTrack) => Stage::Untracked,
            Some(HostOption::PreDnat) => Stage::PreDnat,
            None => Stage::Normal,
        },
        applies_on_forward: written.applies_on_forward(),
        is_staged_deletion: written.is_staged_deletion(),
        ingress,
        egress,
        ambiguous: written.ambiguous_directions(resource.release),
        origin: resource.document.origin.clone(),
        document: None,
    })
}

/// `None` if one of the policy's own selectors is invalid.
fn subject(resource: &Resource<'_>, namespace: Option<&str>, terms: &mut Terms) -> Option<Selection> {
    let mut subject = Selection { scope: namespace.map(|name| terms.in_namespace(name)), ..Selection::default() };
    for selector in resource.spec_selectors.iter().filter(|selector| !selector.text.is_empty()) {
        match selector.field.name() {
            "selector" => subject.labels = Some(terms.of(selector, LabelsOf::Object)?),
            "namespaceSelector" => subject.scope = Some(terms.of(selector, LabelsOf::Namespace)?),
            _ => {
                // In a policy's service account selector, `all()` is whatever has an account.
                let term = terms.of(selector, LabelsOf::Account)?;
                subject.rest = Some(if *term == Selector::All { selector_has(keys::ACCOUNT) } else { term });
            }
        }
    }
    // Beside either of the other two, Calico rewrites each `all()` to a test that only pods pass. Most of those
    // selectors keep hosts out by themselves.
    let scopes = || [&subject.scope, &subject.rest].into_iter().flatten();
    if scopes().next().is_some() && scopes().all(|scope| scope.matches(&|_| None)) {
        subject.labels = subject.labels.take().map(|term| Arc::new(all_as_pods(&term)));
    }
    (!resource.has_malformed_selector).then_some(subject)
}

fn all_as_pods(selector: &Selector) -> Selector {
    match selector {
        Selector::All => Selector::Has(keys::NAMESPACE.into()),
        Selector::Not(inner) => Selector::Not(Box::new(all_as_pods(inner))),
        Selector::And(parts) => Selector::And(parts.iter().map(all_as_pods).collect()),
        Selector::Or(parts) => Selector::Or(parts.iter().map(all_as_pods).collect()),
        test => test.clone(),
    }
}

fn rules<'r, 'a: 'r>(
    listed: impl Iterator<Item = &'r PolicyRule<'a>> + Clone,
    namespace: Option<&str>,
    terms: &mut Terms,
) -> Vec<Rule> {
    let mut rules = Vec::with_capacity(listed.clone().count());
    for (position, written) in listed.enumerate() {
        match rule(written, position, namespace, terms) {
            Some(rule) => rules.push(rule),
            None => rules.extend(Rule::unreadable(written.action, position)),
        }
    }
    rules
}

/// `None` if anything in the rule is invalid.
fn rule(written: &PolicyRule<'_>, position: usize, namespace: Option<&str>, terms: &mut Terms) -> Option<Rule> {
    let mut rule = Rule::new(written.action.filter(|_| !written.is_malformed)?, position);
    rule.has_http = written.has_http;
    narrow_by_protocol(&mut rule, written);
    // The sides come last, because their port numbers hold for the rule's protocol.
    let mut source = WrittenSide::of(written, calico::Side::Source, &rule.traffic, namespace, terms)?;
    let mut destination = WrittenSide::of(written, calico::Side::Destination, &rule.traffic, namespace, terms)?;
    let (source_ports, destination_ports) = (source.take_ports(), destination.take_ports());
    rule.source = Side { ports: source_ports.map(Box::new), ..source.into_side(&mut rule.families) };
    rule.destination = destination.into_side(&mut rule.families);
    if let Some(ports) = destination_ports {
        ports.narrow(&mut rule);
    }
    Some(rule)
}

fn narrow_by_protocol(rule: &mut Rule, written: &PolicyRule<'_>) {
    let messages = |(kind, code): Icmp| -> Traffic {
        [Protocol::ICMP, Protocol::ICMPV6].into_iter().map(|protocol| Traffic::icmp(protocol, kind, code)).collect()
    };
    if let Some(protocol) = written.protocol {
        rule.traffic = Traffic::protocol(protocol);
    }
    if let Some(message) = written.icmp {
        rule.traffic = rule.traffic.intersection(&messages(message));
    }
    for excluded in written.not_protocol.map(Traffic::protocol).into_iter().chain(written.not_icmp.map(messages)) {
        rule.traffic = rule.traffic.without(&excluded);
    }
    // Only the names imply a family; the numbers 1 and 58 do not.
    let implied = match written.written_protocol.and_then(|protocol| protocol.as_str()) {
        Some("ICMP") => Some(Family::V4),
        Some("ICMPv6") => Some(Family::V6),
        _ => None,
    };
    for family in implied.into_iter().chain(written.ip_version) {
        rule.families = rule.families.intersection(family.into());
    }
}

/// The numbers and the names in a list of ports.
type PortList = (Traffic, Vec<CompactString>);

/// The fields of a `source` or `destination`, before they are combined.
#[derive(Default)]
struct WrittenSide {
    selection: Selection,
    not_selector: Option<Term>,
    accounts: Vec<Selector>,
    nets: Option<Addresses>,
    not_nets: Option<Addresses>,
    ports: Option<PortList>,
    not_ports: Option<PortList>,
    service: Option<Name>,
}

impl WrittenSide {
    /// `None` if a selector, a net or a port is invalid, or a Service lacks its name.
    fn of(
        rule: &PolicyRule<'_>,
        side: calico::Side,
        traffic: &Traffic,
        namespace: Option<&str>,
        terms: &mut Terms,
    ) -> Option<Self> {
        let mut this = Self::default();
        for selector in rule.selectors.iter().filter(|selector| !selector.text.is_empty()) {
            match (selector.owner, selector.field.name()) {
                (Owner::Rule(of) | Owner::ServiceAccounts(of), _) if of != side => {}
                (Owner::ServiceAccounts(_), _) => {
                    this.accounts.push(Selector::clone(&*terms.of(selector, LabelsOf::Account)?))
                }
                (_, "namespaceSelector") => this.selection.scope = Some(terms.of(selector, LabelsOf::Namespace)?),
                (_, "notSelector") => this.not_selector = Some(terms.of(selector, LabelsOf::Object)?),
                _ => this.selection.labels = Some(terms.of(selector, LabelsOf::Object)?),
            }
        }
        if let Some(names) = listed(&rule.account_names, side, false) {
            let values = names.map(|&name| name.into()).collect();
            this.accounts.push(Selector::In { key: keys::ACCOUNT.into(), values, negated: false });
        }
        let selects = this.selection.labels.is_some() || this.not_selector.is_some() || !this.accounts.is_empty();
        if selects && this.selection.scope.is_none() {
            this.selection.scope = namespace.map(|namespace| terms.in_namespace(namespace));
        }
        for (negated, nets, ports) in
            [(false, &mut this.nets, &mut this.ports), (true, &mut this.not_nets, &mut this.not_ports)]
        {
            if let Some(parsed) = listed(&rule.nets, side, negated) {
                *nets = Some(addresses(parsed)?);
            }
            if let Some(parsed) = listed(&rule.ports, side, negated) {
                *ports = Some(port_list(parsed.map(|port| port.as_ref().ok()), traffic)?);
            }
        }
        if let Some((own_namespace, name)) = rule.service(side) {
            // Calico does not fill in the policy's namespace, so without one the rule matches nothing.
            this.service = Some(Name::new(own_namespace.unwrap_or_default(), name?));
        }
        Some(this)
    }

    fn take_ports(&mut self) -> Option<Ports> {
        if self.ports.is_none() && self.not_ports.is_none() {
            return None;
        }
        let (numbers, names) = self.ports.take().unwrap_or_else(|| (Traffic::everything(), Vec::new()));
        let (not_numbers, not_names) = self.not_ports.take().unwrap_or_default();
        Some(Ports { numbers, names, not_numbers, not_names })
    }

    fn into_side(mut self, families: &mut Families) -> Side {
        let mut side = Side { service: self.service.map(Box::new), ..Side::default() };
        // Beside a positive selector, `notSelector` removes objects. Alone, it removes addresses.
        if self.selection != Selection::default() || !self.accounts.is_empty() {
            self.accounts.extend(self.not_selector.map(|term| Selector::Not(Box::new(Selector::clone(&term)))));
            side.selection = Some(Selection { rest: all_of(self.accounts).map(Arc::new), ..self.selection });
        } else if self.not_selector.is_some() {
            side.not_selection = Some(Box::new(Selection { labels: self.not_selector, ..Selection::default() }));
        }
        // Either list confines the rule to the families that it names.
        for listed in [&self.nets, &self.not_nets].into_iter().flatten() {
            *families = families.intersection(listed.families());
        }
        side.nets = match (self.nets, self.not_nets) {
            (nets, None) => nets.map(Box::new),
            (nets, Some(not)) => Some(Box::new(nets.unwrap_or_else(|| families.addresses()).without(&not))),
        };
        side
    }
}

/// What the entries of one list parse to; `None` if the rule does not have that list.
fn listed<'r, T>(
    entries: &'r [Entry<'_, T>],
    side: calico::Side,
    negated: bool,
) -> Option<impl Iterator<Item = &'r T>> {
    let is_in_list = move |entry: &Entry<'_, T>| entry.side == side && entry.negated == negated;
    let from_first = &entries[entries.iter().position(is_in_list)?..];
    Some(from_first.iter().take_while(move |entry| is_in_list(entry)).map(|entry| &entry.parsed))
}

/// Calico's validator refuses a bare address in a rule, but Felix takes one that is stored.
fn addresses<'r>(nets: impl Iterator<Item = &'r Result<Cidr, CidrError>>) -> Option<Addresses> {
    let range = |net: &Result<Cidr, CidrError>| match *net {
        Ok(cidr) => Some((cidr.first(), cidr.last())),
        Err(CidrError::NoPrefix(address)) => Some((address, address)),
        Err(_) => None,
    };
    nets.map(range).collect()
}

/// The numbers, for each protocol that the rule's `traffic` has, and the names.
fn port_list<'r>(ports: impl Iterator<Item = Option<&'r Port>>, traffic: &Traffic) -> Option<PortList> {
    let protocols = || PORT_PROTOCOLS.into_iter().filter(|&protocol| traffic.has_whole(protocol));
    let mut numbers = SmallVec::<[(u32, u32); 4]>::new();
    let mut names = Vec::new();
    for port in ports {
        match port?.numbers() {
            Some(range) => {
                for protocol in protocols() {
                    numbers.extend_from_slice(Traffic::ports(protocol, range.clone()).ranges());
                }
            }
            None => names.extend(port?.name().map(CompactString::from)),
        }
    }
    names.sort();
    names.dedup();
    Some((numbers.into_iter().collect(), names))
}

//! Reads Calico's own kinds. Their faults are reported by the rules for those kinds, and not again here.

use std::sync::Arc;

use calicogen_core::calico::Directions;
use calicogen_core::net::{Cidr, Family, Port, Protocol, parse_address};
use calicogen_core::selector::Selector;
use calicogen_core::{Document, Field, Kind};
use compact_str::CompactString;
use smallvec::SmallVec;

use super::terms::{Over, all_of};
use super::{Reader, labels, namespaced_name, number};
use crate::objects::{
    Action, Host, Name, NamedPort, NetworkSet, Object, Policy, PolicyKey, PolicyKind, Ports, Profiles, Rule, Selection,
    Side, Stage, Term, Tier, keys, selector_has,
};
use crate::sets::{Addresses, Families, Traffic};

const PORT_PROTOCOLS: [Protocol; 3] = [Protocol::TCP, Protocol::UDP, Protocol::SCTP];

pub(super) fn object(document: &Document, kind: Kind) -> Option<Object> {
    match kind {
        Kind::Tier => Some(Object::Tier(Tier {
            name: document.name().into(),
            order: order(&document.spec()),
            passes: document.spec().get("defaultAction").is("Pass"),
        })),
        Kind::NetworkSet => Some(network_set(document, namespaced_name(document))),
        Kind::GlobalNetworkSet => Some(network_set(document, Name::global(document.name()))),
        Kind::HostEndpoint => Some(host(document)),
        _ => None,
    }
}

fn order(spec: &Field<'_>) -> f64 {
    // Adding zero makes -0 the same order as 0.
    spec.get("order").as_f64().map_or(f64::INFINITY, |order| order + 0.0)
}

fn network_set(document: &Document, name: Name) -> Object {
    let addresses = Addresses::of_nets(document.spec().get("nets").items().filter_map(|item| net(&item)));
    Object::NetworkSet(NetworkSet { name, labels: labels(&document.metadata().get("labels")), addresses })
}

fn host(document: &Document) -> Object {
    let spec = document.spec();
    let port = |port: Field<'_>| {
        let protocol = Protocol::from_value(port.get("protocol").value()?).ok()?;
        Some(NamedPort { name: port.get("name").as_str()?.into(), protocol, port: number(&port.get("port"))? })
    };
    Object::Host(Host {
        name: Name::global(document.name()),
        node: spec.get("node").as_str().unwrap_or_default().into(),
        labels: labels(&document.metadata().get("labels")),
        addresses: spec.get("expectedIPs").items().filter_map(|item| parse_address(item.as_str()?).ok()).collect(),
        ports: spec.get("ports").items().filter_map(port).collect(),
        profiles: match spec.get("profiles").item(0).as_str() {
            None => Profiles::None,
            Some("projectcalico-default-allow") => Profiles::Allow,
            Some(_) => Profiles::Unknown,
        },
    })
}

impl Reader {
    pub(super) fn calico_policy(&mut self, document: &Document, kind: Kind) -> Option<Policy> {
        let spec = document.spec();
        let (name, policy_kind) = match kind.is_namespaced() {
            true => (namespaced_name(document), PolicyKind::Namespaced),
            false => (Name::global(document.name()), PolicyKind::Global),
        };
        let key = PolicyKey { name, kind: policy_kind, staged: kind.is_staged() };
        let mut policy = Policy::new(key, document.origin.clone());
        let namespace = policy.key.name.namespace();

        policy.subject = self.subject(&spec, namespace)?;
        let Directions { ingress: has_ingress, egress: has_egress } = Directions::of(&document.value);
        policy.ingress = has_ingress.then(|| self.rules(&spec.get("ingress"), namespace));
        policy.egress = has_egress.then(|| self.rules(&spec.get("egress"), namespace));
        policy.order = order(&spec);
        for (key, value) in spec.as_map().into_iter().flatten() {
            match (key.as_str(), value.as_str()) {
                ("tier", Some(tier)) if !tier.is_empty() => policy.tier = tier.into(),
                ("stagedAction", Some("Delete")) => policy.deletes_twin = true,
                ("doNotTrack", _) if value == true => policy.stage = Stage::Untracked,
                ("preDNAT", _) if value == true => policy.stage = Stage::PreDnat,
                ("applyOnForward", _) => policy.applies_on_forward = value == true,
                _ => {}
            }
        }
        Some(policy)
    }

    fn subject(&mut self, spec: &Field<'_>, namespace: Option<&str>) -> Option<Selection> {
        let scope = match namespace {
            Some(namespace) => Some(self.terms.in_namespace(namespace)),
            None => self.term(&spec.get("namespaceSelector"), Over::Namespace)?,
        };
        // In a global policy's service account selector, `all()` is whatever has an account.
        let accounts = self.term(&spec.get("serviceAccountSelector"), Over::Account)?.map(|term| match *term {
            Selector::All => selector_has(keys::ACCOUNT),
            _ => term,
        });
        Some(Selection { scope, labels: self.term(&spec.get("selector"), Over::Own)?, rest: accounts })
    }

    /// The outer `None` is a selector that cannot be read, the inner one an absent or empty selector.
    fn term(&mut self, field: &Field<'_>, over: Over) -> Option<Option<Term>> {
        if field.is_set() { self.terms.parse(field.as_str()?, over).map(Some) } else { Some(None) }
    }

    fn rules(&mut self, list: &Field<'_>, namespace: Option<&str>) -> Vec<Rule> {
        let mut rules = Vec::with_capacity(list.as_list().len());
        for (position, field) in list.as_list().iter().map(Field::root).enumerate() {
            let action = action(&field.get("action"));
            match action.and_then(|action| self.rule(&field, Rule::new(action, position), namespace)) {
                Some(rule) => rules.push(rule),
                None => rules.extend(Rule::unreadable(action, position)),
            }
        }
        rules
    }

    fn rule(&mut self, field: &Field<'_>, mut rule: Rule, namespace: Option<&str>) -> Option<Rule> {
        let (mut source, mut destination) = (None, None);
        for (key, value) in entries(field) {
            match key {
                "action" | "metadata" => {}
                "source" => source = Some(value),
                "destination" => destination = Some(value),
                "http" => rule.has_http = value.entries().any(|(_, part)| part.is_set()),
                _ => narrow_traffic(&mut rule, key, &value)?,
            }
        }
        // The sides come last, because their port numbers hold for the rule's protocol.
        if let Some(field) = source {
            let (side, ports) = self.side(&field, namespace, &mut rule)?;
            rule.source = Side { ports: ports.map(Box::new), ..side };
        }
        if let Some(field) = destination {
            let (side, ports) = self.side(&field, namespace, &mut rule)?;
            rule.destination = side;
            if let Some(ports) = ports {
                ports.narrow(&mut rule);
            }
        }
        Some(rule)
    }

    fn side(&mut self, field: &Field<'_>, namespace: Option<&str>, rule: &mut Rule) -> Option<(Side, Option<Ports>)> {
        let mut written = WrittenSide::default();
        for (key, value) in entries(field).filter(|(_, value)| value.is_set()) {
            match key {
                "selector" => written.selection.labels = self.term(&value, Over::Own)?,
                "namespaceSelector" => written.selection.scope = self.term(&value, Over::Namespace)?,
                "notSelector" => written.not_selector = self.term(&value, Over::Own)?,
                "serviceAccounts" => written.accounts = self.accounts(&value)?,
                "nets" => written.nets = Some(nets(&value)?),
                "notNets" => written.not_nets = Some(nets(&value)?),
                "ports" => written.ports = Some(ports(&value, &rule.traffic)?),
                "notPorts" => written.not_ports = Some(ports(&value, &rule.traffic)?),
                "services" => written.service = Some(service(&value, namespace)?),
                _ => return None,
            }
        }
        if written.selection.scope.is_none() && written.selects() {
            written.selection.scope = namespace.map(|namespace| self.terms.in_namespace(namespace));
        }
        let ports = written.take_ports();
        Some((written.into_side(&mut rule.families), ports))
    }

    fn accounts(&mut self, field: &Field<'_>) -> Option<Vec<Selector>> {
        let mut tests = Vec::from_iter(self.term(&field.get("selector"), Over::Account)?.as_deref().cloned());
        let names = field.get("names").items().map(|name| name.as_str().map(CompactString::from));
        let values = names.collect::<Option<Vec<_>>>()?;
        if !values.is_empty() {
            tests.push(Selector::In { key: keys::ACCOUNT.into(), values, negated: false });
        }
        Some(tests)
    }
}

/// Like [`Field::entries`], without the cost of remembering paths: nothing is reported here, and every render comes by.
fn entries<'a>(map: &Field<'a>) -> impl Iterator<Item = (&'a str, Field<'a>)> + use<'a> {
    let present = map.as_map().into_iter().flatten().filter(|(_, value)| !value.is_null());
    present.map(|(key, value)| (key.as_str(), Field::root(value)))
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
    fn selects(&self) -> bool {
        self.selection.labels.is_some() || self.not_selector.is_some() || !self.accounts.is_empty()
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

fn action(field: &Field<'_>) -> Option<Action> {
    match field.as_str()? {
        "Allow" => Some(Action::Allow),
        "Deny" => Some(Action::Deny),
        "Pass" => Some(Action::Pass),
        "Log" => Some(Action::Log),
        _ => None,
    }
}

/// Applies one of the fields that test the protocol.
fn narrow_traffic(rule: &mut Rule, key: &str, field: &Field<'_>) -> Option<()> {
    let protocol = || Protocol::from_value(field.value()?).ok();
    let mut family = None;
    match key {
        "protocol" => {
            rule.traffic = rule.traffic.intersection(&Traffic::protocol(protocol()?));
            // Only the names imply a family; the numbers 1 and 58 do not.
            family = field.is("ICMP").then_some(Family::V4).or(field.is("ICMPv6").then_some(Family::V6));
        }
        "notProtocol" => rule.traffic = rule.traffic.without(&Traffic::protocol(protocol()?)),
        "ipVersion" => family = Some(Family::from_version(field.as_i64()?)?),
        "icmp" | "notICMP" if !field.get("type").is_present() => {}
        "icmp" => rule.traffic = rule.traffic.intersection(&icmp(field)?),
        "notICMP" => rule.traffic = rule.traffic.without(&icmp(field)?),
        _ => return None,
    }
    rule.families = family.map_or(rule.families, |family| rule.families.intersection(family.into()));
    Some(())
}

fn icmp(field: &Field<'_>) -> Option<Traffic> {
    let (kind, code) = (number(&field.get("type"))?, field.get("code"));
    let code = if code.is_present() { Some(number(&code)?) } else { None };
    Some([Protocol::ICMP, Protocol::ICMPV6].into_iter().map(|protocol| Traffic::icmp(protocol, kind, code)).collect())
}

fn net(field: &Field<'_>) -> Option<ipnet::IpNet> {
    Cidr::parse_or_address(field.as_str()?).ok().map(Cidr::net)
}

fn nets(list: &Field<'_>) -> Option<Addresses> {
    list.value()?.as_array()?;
    list.items().map(|item| net(&item)).collect::<Option<Vec<_>>>().map(Addresses::of_nets)
}

/// The numbers, for each protocol that the rule's `traffic` has, and the names.
fn ports(list: &Field<'_>, traffic: &Traffic) -> Option<PortList> {
    let protocols = || PORT_PROTOCOLS.into_iter().filter(|&protocol| traffic.has_whole(protocol));
    let mut numbers = SmallVec::<[(u32, u32); 4]>::new();
    let mut names = Vec::new();
    for item in list.value()?.as_array()? {
        let port = Port::from_value(item).ok()?;
        match port.numbers() {
            Some(range) => {
                for protocol in protocols() {
                    numbers.extend_from_slice(Traffic::ports(protocol, range.clone()).ranges());
                }
            }
            None => names.extend(port.name().map(CompactString::from)),
        }
    }
    names.sort();
    names.dedup();
    Some((numbers.into_iter().collect(), names))
}

fn service(field: &Field<'_>, policy_namespace: Option<&str>) -> Option<Name> {
    let namespace = field.get("namespace").as_str().filter(|name| !name.is_empty()).or(policy_namespace)?;
    Some(Name::new(namespace, field.get("name").as_str()?))
}

//! Reads Kubernetes' NetworkPolicy. No schema of ours covers it, so whatever would be misread is a fault.

use std::sync::Arc;

use calicogen_core::net::{Cidr, Protocol, check_port_name};
use calicogen_core::selector::Selector;
use calicogen_core::wording::{did_you_mean, listed, quoted, shown, type_of};
use calicogen_core::{Document, Field};
use serde_json::Value;

use super::calico::unreadable;
use super::terms::{Over, all_of, equals};
use super::{Reader, namespaced_name, number};
use crate::objects::{Action, Direction, Policy, PolicyKey, PolicyKind, Ports, Rule, Selection, Side, Term};
use crate::sets::{Addresses, Traffic};

/// The place of every Kubernetes policy in the default tier.
const ORDER: f64 = 1000.0;

/// A protocol, or all of them, and some of its ports.
pub(super) type PortEntry = (Traffic, Ports);

impl Reader {
    pub(super) fn kubernetes_policy(&mut self, document: &Document) -> Option<Policy> {
        let spec = document.spec();
        let staged = document.kind().is_some();
        let fields = ["podSelector", "policyTypes", "ingress", "egress", "stagedAction"];
        self.map(&spec, &fields[..fields.len() - usize::from(!staged)]);

        let key = PolicyKey { name: namespaced_name(document), kind: PolicyKind::Kubernetes, staged };
        let mut policy = Policy::new(key, document.origin.clone());
        let scope = self.terms.in_namespace(&policy.key.name.namespace);
        let (has_ingress, has_egress) = self.policy_types(&spec);
        policy.ingress = has_ingress.then(|| self.allow_rules(&spec, Direction::Ingress, &scope));
        policy.egress = has_egress.then(|| self.allow_rules(&spec, Direction::Egress, &scope));
        policy.subject = self.pods(scope, &spec.get("podSelector"))?;
        policy.order = ORDER;
        policy.deletes_twin = spec.get("stagedAction").is("Delete");
        Some(policy)
    }

    fn policy_types(&mut self, spec: &Field<'_>) -> (bool, bool) {
        let types = spec.get("policyTypes");
        let items = self.list(&types).unwrap_or_default();
        if items.is_empty() {
            return (true, spec.get("egress").is_set());
        }
        let names: Vec<_> = items.iter().filter_map(|item| self.one_of(item, &["Ingress", "Egress"])).collect();
        (names.contains(&"Ingress"), names.contains(&"Egress"))
    }

    fn allow_rules(&mut self, spec: &Field<'_>, direction: Direction, own: &Term) -> Vec<Rule> {
        let mut rules = Vec::new();
        for (position, field) in self.list(&spec.get(direction.key())).unwrap_or_default().iter().enumerate() {
            let read = self.allow_rule(field, direction, own);
            rules.extend(match read {
                Some((peers, ports)) => combine(&Rule::new(Action::Allow, position), direction, peers, ports),
                None => unreadable(Some(Action::Allow), position),
            });
        }
        rules
    }

    fn allow_rule(
        &mut self,
        field: &Field<'_>,
        direction: Direction,
        own: &Term,
    ) -> Option<(Vec<Side>, Vec<PortEntry>)> {
        let known = self.map(field, &[peers_key(direction), "ports"]);
        let peers = self.each(&field.get(peers_key(direction)), |reader, peer| reader.peer(peer, own));
        let ports = self.each(&field.get("ports"), Self::port);
        known.and(peers.zip(ports))
    }

    fn peer(&mut self, field: &Field<'_>, own: &Term) -> Option<Side> {
        self.map(field, &["podSelector", "namespaceSelector", "ipBlock"])?;
        let (pods, namespaces, block) =
            (field.get("podSelector"), field.get("namespaceSelector"), field.get("ipBlock"));
        match (pods.is_present() || namespaces.is_present(), block.is_present()) {
            (true, false) => {
                let scope = if namespaces.is_present() { self.namespaces(&namespaces)? } else { own.clone() };
                Some(Side { selection: Some(self.pods(scope, &pods)?), ..Side::default() })
            }
            (false, true) => Some(Side { nets: Some(Box::new(self.ip_block(&block)?)), ..Side::default() }),
            (true, true) => {
                self.refuse(field, "a peer has both an `ipBlock` and a selector", help("make them two peers"))
            }
            (false, false) => {
                self.refuse(field, "a peer is empty", help("`podSelector: {}` stands for every pod of the namespace"))
            }
        }
    }

    fn ip_block(&mut self, field: &Field<'_>) -> Option<Addresses> {
        self.map(field, &["cidr", "except"])?;
        let block = self.cidr(&field.get("cidr"))?;
        let except = self.each(&field.get("except"), |reader, item| match reader.cidr(item)? {
            inside if block.covers(&inside) && block != inside => Some(inside),
            other => reader.refuse(item, format!("the exception {other} is not a smaller part of {block}"), None),
        })?;
        Some(block.without(&except.into_iter().collect()))
    }

    pub(super) fn cidr(&mut self, field: &Field<'_>) -> Option<Addresses> {
        let text = self.text(field)?;
        match Cidr::parse(text) {
            Ok(cidr) => Some(Addresses::of_nets([cidr.net()])),
            Err(error) => self.refuse(field, format!("{} is not a CIDR: {error}", quoted(text)), None),
        }
    }

    fn port(&mut self, field: &Field<'_>) -> Option<PortEntry> {
        self.map(field, &["protocol", "port", "endPort"])?;
        let protocol = self.protocol(&field.get("protocol"))?;
        let (port, end) = (field.get("port"), field.get("endPort"));
        let ports = match (port.value(), end.is_present()) {
            (None, false) => Ports::any_of(Traffic::protocol(protocol), Vec::new()),
            (Some(Value::String(_)), false) => self.port_name(&port)?,
            (None | Some(Value::String(_)), true) => {
                return self.refuse(&end, "`endPort` needs a numeric `port`", None);
            }
            (Some(_), has_end) => self.port_range(protocol, &port, if has_end { &end } else { &port })?,
        };
        Some((Traffic::protocol(protocol), ports))
    }

    pub(super) fn protocol(&mut self, field: &Field<'_>) -> Option<Protocol> {
        let name = if field.is_present() { self.one_of(field, &["TCP", "UDP", "SCTP"])? } else { "TCP" };
        Protocol::parse(name).ok()
    }

    pub(super) fn port_name(&mut self, field: &Field<'_>) -> Option<Ports> {
        let name = self.text(field)?;
        let Err(error) = check_port_name(name) else {
            return Some(Ports::any_of(Traffic::default(), vec![name.into()]));
        };
        let fix = name.parse::<u16>().ok().map(|port| format!("write the number without quotes: {port}"));
        self.refuse(field, format!("{} is not a port name: {error}", quoted(name)), fix)
    }

    pub(super) fn port_range(&mut self, protocol: Protocol, first: &Field<'_>, last: &Field<'_>) -> Option<Ports> {
        let range = self.port_number(first)?..=self.port_number(last)?;
        if range.is_empty() {
            return self.refuse(last, "the range of ports ends before it starts", None);
        }
        Some(Ports::any_of(Traffic::ports(protocol, range), Vec::new()))
    }

    fn port_number(&mut self, field: &Field<'_>) -> Option<u16> {
        number(field).filter(|&port| port != 0).or_else(|| self.expected(field, "a port from 1 to 65535"))
    }

    /// The pods in `scope` that a label selector picks.
    pub(super) fn pods(&mut self, scope: Term, selector: &Field<'_>) -> Option<Selection> {
        let labels = all_of(self.label_tests(selector)?).map(Arc::new);
        Some(Selection { scope: Some(scope), labels, rest: Some(self.terms.pods_only()) })
    }

    pub(super) fn namespaces(&mut self, selector: &Field<'_>) -> Option<Term> {
        let mut selector = all_of(self.label_tests(selector)?).unwrap_or(Selector::All);
        Over::Namespace.rewrite(&mut selector);
        Some(Arc::new(selector))
    }

    fn label_tests(&mut self, selector: &Field<'_>) -> Option<Vec<Selector>> {
        self.map(selector, &["matchLabels", "matchExpressions"])?;
        let labels = selector.get("matchLabels");
        if labels.is_present() && labels.as_map().is_none() {
            return self.expected(&labels, "a map");
        }
        let tests: Vec<_> = labels.entries().map(|(key, value)| Some(equals(key, self.text(&value)?))).collect();
        let expressions = self.each(&selector.get("matchExpressions"), Self::expression)?;
        tests.into_iter().chain(expressions.into_iter().map(Some)).collect()
    }

    fn expression(&mut self, field: &Field<'_>) -> Option<Selector> {
        self.map(field, &["key", "operator", "values"])?;
        let key = self.text(&field.get("key"))?.into();
        let operator = self.one_of(&field.get("operator"), &["In", "NotIn", "Exists", "DoesNotExist"])?;
        let values = self.each(&field.get("values"), |reader, value| reader.text(value).map(Into::into))?;
        match (operator, values.is_empty()) {
            ("In" | "NotIn", false) => Some(Selector::In { key, values, negated: operator == "NotIn" }),
            ("Exists", true) => Some(Selector::Has(key)),
            ("DoesNotExist", true) => Some(Selector::Not(Box::new(Selector::Has(key)))),
            (_, true) => self.refuse(&field.get("values"), format!("`{operator}` needs at least one value"), None),
            (_, false) => self.refuse(&field.get("values"), format!("`{operator}` takes no values"), None),
        }
    }

    /// Checks that a field is absent, or a map with none but the `known` keys.
    pub(super) fn map(&mut self, field: &Field<'_>, known: &[&str]) -> Option<()> {
        if field.is_present() && field.as_map().is_none() {
            return self.expected(field, "a map");
        }
        let mut checked = Some(());
        for (key, value) in field.entries().filter(|(key, _)| !known.contains(key)) {
            let fields = || format!("the fields here are {}", listed(known.iter().map(|key| quoted(key)), "and"));
            let fix = did_you_mean(key, known.iter().copied()).unwrap_or_else(fields);
            checked = self.refuse(&value, format!("unknown field {}", quoted(key)), Some(fix));
        }
        checked
    }

    pub(super) fn list<'a>(&mut self, field: &Field<'a>) -> Option<Vec<Field<'a>>> {
        match field.value() {
            None | Some(Value::Array(_)) => Some(field.items().collect()),
            Some(_) => self.expected(field, "a list"),
        }
    }

    /// Reads every item, also after one has failed, so that all faults show in one run.
    pub(super) fn each<'a, T>(
        &mut self,
        list: &Field<'a>,
        mut read: impl FnMut(&mut Self, &Field<'a>) -> Option<T>,
    ) -> Option<Vec<T>> {
        let items: Vec<_> = self.list(list)?.iter().map(|item| read(self, item)).collect();
        items.into_iter().collect()
    }

    pub(super) fn one_of<'a>(&mut self, field: &Field<'a>, choices: &[&str]) -> Option<&'a str> {
        field.as_str().filter(|text| choices.contains(text)).or_else(|| self.expected(field, &listed(choices, "or")))
    }

    fn text<'a>(&mut self, field: &Field<'a>) -> Option<&'a str> {
        match field.value() {
            Some(value @ (Value::Bool(_) | Value::Number(_))) => {
                self.refuse(field, format!("expected text, found {}", type_of(value)), help("put the value in quotes"))
            }
            _ => field.as_str().or_else(|| self.expected(field, "text")),
        }
    }

    pub(super) fn expected<T>(&mut self, field: &Field<'_>, wanted: &str) -> Option<T> {
        let found = field.value().map_or_else(|| "nothing".to_owned(), shown);
        self.refuse(field, format!("expected {wanted}, found {found}"), None)
    }
}

fn help(text: &str) -> Option<String> {
    Some(text.to_owned())
}

pub(super) fn peers_key(direction: Direction) -> &'static str {
    if direction == Direction::Ingress { "from" } else { "to" }
}

/// One rule for each peer and each group of ports. No peers is any address, and no ports is any protocol.
pub(super) fn combine(base: &Rule, direction: Direction, mut peers: Vec<Side>, ports: Vec<PortEntry>) -> Vec<Rule> {
    if peers.is_empty() {
        peers.push(Side::default());
    }
    let groups = port_groups(ports);
    let mut rules = Vec::with_capacity(peers.len() * groups.len());
    for peer in peers {
        for (protocols, ports) in &groups {
            let mut rule = Rule { traffic: protocols.clone(), ..base.clone() };
            rule.families = peer.nets.as_ref().map_or(rule.families, |nets| nets.families());
            *rule.peer_mut(direction) = peer.clone();
            ports.clone().narrow(&mut rule);
            rules.push(rule);
        }
    }
    rules
}

/// All numbers go in one group. A name holds for its own protocol only, so each protocol's names make another.
fn port_groups(entries: Vec<PortEntry>) -> Vec<PortEntry> {
    let numbered = |numbers| (Traffic::everything(), Ports::any_of(numbers, Vec::new()));
    if entries.is_empty() {
        return vec![numbered(Traffic::everything())];
    }
    let numbers: Traffic = entries.iter().map(|(_, ports)| ports.numbers.clone()).collect();
    let mut groups: Vec<PortEntry> = Vec::new();
    for (protocols, ports) in entries.into_iter().filter(|(_, ports)| !ports.names.is_empty()) {
        match groups.iter_mut().find(|(earlier, _)| *earlier == protocols) {
            Some((_, group)) => group.names.extend(ports.names),
            None => groups.push((protocols, ports)),
        }
    }
    groups.extend((!numbers.is_empty()).then(|| numbered(numbers)));
    groups
}

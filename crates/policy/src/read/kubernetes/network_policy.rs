//! Reads Kubernetes' NetworkPolicy, and Calico's staged form of it.

use calicogen_core::{Document, Field, calico};
use serde_json::Value;

use super::rules::{PortEntry, combine, peers_key};
use crate::objects::{Action, Direction, Policy, PolicyKey, PolicyKind, Ports, Rule, Side, Term};
use crate::read::fields::namespaced_name;
use crate::read::reader::Reader;
use crate::sets::{Addresses, Traffic};

/// The place of every Kubernetes policy in the default tier.
const ORDER: f64 = 1000.0;

const FIELDS: &[&str] = &["podSelector", "policyTypes", "ingress", "egress"];
const STAGED_FIELDS: &[&str] = &["podSelector", "policyTypes", "ingress", "egress", "stagedAction"];

impl Reader {
    pub(in crate::read) fn kubernetes_policy(&mut self, document: &Document) -> Option<Policy> {
        let spec = document.spec();
        let staged = document.calico_kind().is_some();
        self.map(&spec, if staged { STAGED_FIELDS } else { FIELDS });

        let key = PolicyKey { name: namespaced_name(document), kind: PolicyKind::Kubernetes, staged };
        let mut policy = Policy::new(key, document.origin.clone());
        let scope = self.terms.in_namespace(&policy.key.name.namespace);
        let (has_ingress, has_egress) = self.policy_types(&spec);
        // The API server also checks the rules of a direction that the policy does not govern.
        let [ingress, egress] = Direction::BOTH.map(|direction| self.allow_rules(&spec, direction, &scope));
        (policy.ingress, policy.egress) = (has_ingress.then_some(ingress), has_egress.then_some(egress));
        policy.subject = self.pods(scope, &spec.get("podSelector"))?;
        policy.order = ORDER;
        policy.is_staged_deletion = calico::Policy::of(&document.value).is_staged_deletion();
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
                None => Rule::unreadable(Some(Action::Allow), position),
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
                self.refuse(field, "a peer has both an `ipBlock` and a selector", Some("make them two peers".into()))
            }
            (false, false) => {
                let help = "`podSelector: {}` stands for every pod of the namespace";
                self.refuse(field, "a peer is empty", Some(help.into()))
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
}

//! Reads Kubernetes' ClusterNetworkPolicy, and the two admin policies that it replaces.

use calicogen_core::net::Protocol;
use calicogen_core::{Document, Field};

use super::rules::{PortEntry, combine, peers_key};
use crate::objects::{Action, Direction, Name, Policy, PolicyKey, PolicyKind, Rule, Selection, Side};
use crate::read::reader::Reader;
use crate::sets::Traffic;

/// Which of the three kinds a document is, if any.
pub(in crate::read) fn cluster_policy_kind(document: &Document) -> Option<PolicyKind> {
    if !document.api_version().starts_with("policy.networking.k8s.io/") {
        return None;
    }
    match document.kind_name() {
        "ClusterNetworkPolicy" => Some(PolicyKind::Cluster),
        "AdminNetworkPolicy" => Some(PolicyKind::Admin),
        "BaselineAdminNetworkPolicy" => Some(PolicyKind::BaselineAdmin),
        _ => None,
    }
}

impl Reader {
    pub(in crate::read) fn cluster_policy(&mut self, document: &Document, kind: PolicyKind) -> Option<Policy> {
        let spec = document.spec();
        self.map(&spec, &["tier", "priority", "subject", "ingress", "egress"]);
        let key = PolicyKey { name: Name::global(document.name()), kind, staged: false };
        let mut policy = Policy::new(key, document.origin.clone());
        policy.ingress = self.cluster_rules(&spec, Direction::Ingress, kind);
        policy.egress = self.cluster_rules(&spec, Direction::Egress, kind);

        let tier = match kind {
            PolicyKind::Admin => "adminnetworkpolicy",
            PolicyKind::BaselineAdmin => "baselineadminnetworkpolicy",
            _ if self.one_of(&spec.get("tier"), &["Admin", "Baseline"])? == "Admin" => "kube-admin",
            _ => "kube-baseline",
        };
        policy.tier = tier.into();
        if kind != PolicyKind::BaselineAdmin {
            let priority = spec.get("priority");
            policy.order = priority.as_f64().or_else(|| self.expected(&priority, "a number"))?;
        }
        let subject = spec.get("subject");
        let selection = self.only_key(&subject, &["namespaces", "pods"]).and_then(|field| self.selection(&field))?;
        policy.subject = Selection { rest: Some(self.terms.pods_only()), ..selection };
        Some(policy)
    }

    /// The policy governs only the directions that have rules.
    fn cluster_rules(&mut self, spec: &Field<'_>, direction: Direction, kind: PolicyKind) -> Option<Vec<Rule>> {
        let mut rules = Vec::new();
        for (position, field) in self.list(&spec.get(direction.key()))?.iter().enumerate() {
            let is_current = kind == PolicyKind::Cluster;
            let (accept, ports_key) = if is_current { ("Accept", "protocols") } else { ("Allow", "ports") };
            let known = self.map(field, &["name", "action", peers_key(direction), ports_key]);
            let action = self.one_of(&field.get("action"), &[accept, "Deny", "Pass"]).map(|action| match action {
                "Deny" => Action::Deny,
                "Pass" => Action::Pass,
                _ => Action::Allow,
            });
            let peers = self.cluster_peers(&field.get(peers_key(direction)));
            let ports =
                self.each(&field.get(ports_key), if is_current { Self::cluster_port } else { Self::admin_port });
            rules.extend(match (known.and(action), peers, ports) {
                (Some(action), Some(peers), Some(ports)) => {
                    combine(&Rule::new(action, position), direction, peers, ports)
                }
                _ => Rule::unreadable(action, position),
            });
        }
        Some(rules).filter(|rules| !rules.is_empty())
    }

    fn cluster_peers(&mut self, list: &Field<'_>) -> Option<Vec<Side>> {
        if !list.is_set() {
            return self.expected(list, "at least one peer");
        }
        self.each(list, |reader, peer| {
            let field = reader.only_key(peer, &["namespaces", "pods", "networks", "nodes", "domainNames"])?;
            match field.name() {
                // The API has these, and Calico does not enforce them as written.
                "nodes" | "domainNames" => None,
                "networks" => {
                    let nets = reader.each(&field, Self::cidr)?.into_iter().collect();
                    Some(Side { nets: Some(Box::new(nets)), ..Side::default() })
                }
                _ => Some(Side { selection: Some(reader.selection(&field)?), ..Side::default() }),
            }
        })
    }

    /// Reads a `namespaces` or a `pods` field. The first also covers the namespaces' network sets.
    fn selection(&mut self, field: &Field<'_>) -> Option<Selection> {
        if field.name() == "namespaces" {
            return Some(Selection { scope: Some(self.namespaces(field)?), ..Selection::default() });
        }
        self.map(field, &["namespaceSelector", "podSelector"])?;
        let scope = self.namespaces(&field.get("namespaceSelector"))?;
        self.pods(scope, &field.get("podSelector"))
    }

    fn cluster_port(&mut self, entry: &Field<'_>) -> Option<PortEntry> {
        let field = self.only_key(entry, &["tcp", "udp", "sctp", "destinationNamedPort"])?;
        let Ok(protocol) = Protocol::parse_any_case(field.name()) else {
            return Some((Traffic::everything(), self.port_name(&field)?));
        };
        let port = self.only_key(&field, &["destinationPort"])?;
        let port = self.only_key(&port, &["number", "range"])?;
        let ports = match port.name() {
            "number" => self.port_range(protocol, &port, &port)?,
            _ => self.port_range(protocol, &port.get("start"), &port.get("end"))?,
        };
        Some((Traffic::protocol(protocol), ports))
    }

    fn admin_port(&mut self, entry: &Field<'_>) -> Option<PortEntry> {
        let field = self.only_key(entry, &["portNumber", "portRange", "namedPort"])?;
        let (first, last) = match field.name() {
            "namedPort" => return Some((Traffic::everything(), self.port_name(&field)?)),
            "portNumber" => ("port", "port"),
            _ => ("start", "end"),
        };
        let protocol = self.protocol(&field.get("protocol"))?;
        Some((Traffic::protocol(protocol), self.port_range(protocol, &field.get(first), &field.get(last))?))
    }
}

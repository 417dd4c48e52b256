//! The parameters of the Puppet class `calicogen::install` and the variables of the Ansible role, as inventories.

use super::unknown;
use crate::calico::net::Cidr;
use crate::codes::input::INVALID_VALUE;
use crate::text::diagnostic::Diagnostic;
use crate::text::node::{Data, Entry, Node};

const DEFAULT_CIDR: &str = "172.16.0.0/16";
const DEFAULT_BLOCK_SIZE: u8 = 26;
const DEFAULT_ENCAPSULATION: &str = "VXLANCrossSubnet";
const DEFAULT_NAT_OUTGOING: &str = "Enabled";
const DEFAULT_REGISTRY: &str = "quay.io/";
/// The role has no default version.
const DEFAULT_CLASS_VERSION: &str = "3.29.2";

/// Whose names and defaults the parameters have.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Door {
    /// The class, with names such as `cidr` and `installation_registry`.
    Puppet,
    /// The role, with names such as `calicogen_cidr` and `calicogen_registry`.
    Ansible,
}

impl Door {
    /// What this door calls a parameter.
    pub(crate) fn key(self, name: &str) -> String {
        if self == Self::Ansible { format!("calicogen_{name}") } else { name.to_owned() }
    }
}

/// The two inventories that the user's own are merged between.
#[derive(Debug)]
pub struct Inventories {
    /// The Installation and the APIServer, unless `apply_only` is set.
    pub first: Node,
    /// The version. Nothing may override it, because calicoctl follows the parameter.
    pub last: Node,
}

/// Turns a map of `parameters` into inventories. Those that are absent or null have the door's defaults, and those that
/// describe no resource, such as `kubeconfig`, are ignored. Values are checked when the inventories are rendered.
///
/// While all of the pool's parameters have their defaults, it is only there so that a new cluster has a pool. It is
/// then left out if the cluster has other `live_pools`.
pub fn inventories(door: Door, parameters: &Node, live_pools: &[Cidr]) -> Result<Inventories, Vec<Diagnostic>> {
    if parameters.as_map().is_none() {
        return Err(invalid(format!("the parameters must be a map, and this is {}", parameters.describe())));
    }
    let given = Parameters { door, parameters };
    let has_other_pools = !live_pools.is_empty() && live_pools.iter().all(|pool| pool.to_string() != DEFAULT_CIDR);
    let (pool, is_default_pool) = given.pool();
    let autodetection = given.get("ip_autodetection_cidrs").filter(|cidrs| !cidrs.is_empty());
    let network = map([
        ("mtu", given.number("mtu").filter(|mtu| door == Door::Puppet || !(mtu.is_empty() || mtu.as_u64() == Some(0)))),
        ("node_address_autodetection_v4", autodetection.map(|cidrs| map([("cidrs", Some(cidrs))]))),
        (
            "ip_pools",
            (!(is_default_pool && has_other_pools)).then(|| Node { span: pool.span, data: Data::List([pool].into()) }),
        ),
    ]);
    let registry = given.get(if door == Door::Puppet { "installation_registry" } else { "registry" });
    let installation = map([
        ("name", given.of_class("installation_name")),
        ("registry", registry.or_else(|| Some(text(DEFAULT_REGISTRY)))),
        ("calico_network", Some(network).filter(|network| !network.is_empty())),
    ]);
    let api_server = match given.get("operator").filter(unknown::is) {
        Some(unknown) => unknown,
        None => match (uses_operator(door, parameters)?, given.of_class("api_server_name")) {
            (true, name @ Some(_)) => map([("name", name)]),
            (is_wanted, _) => Data::Bool(is_wanted).into(),
        },
    };
    let first = match given.get("apply_only").filter(unknown::is) {
        Some(unknown) => map([("installation", Some(unknown.clone())), ("api_server", Some(unknown))]),
        None if applies_only(door, parameters)? => map([("api_server", Some(Data::Bool(false).into()))]),
        None => map([("installation", Some(installation)), ("api_server", Some(api_server))]),
    };
    let version = given.get("version").or_else(|| (door == Door::Puppet).then(|| text(DEFAULT_CLASS_VERSION)));
    Ok(Inventories { first, last: map([("version", version)]) })
}

/// Whether the `parameters` ask for the operator.
pub(crate) fn uses_operator(door: Door, parameters: &Node) -> Result<bool, Vec<Diagnostic>> {
    switch(parameters, &door.key("operator"), door == Door::Ansible)
}

/// Whether the `parameters` leave Calico itself to another installer.
pub fn applies_only(door: Door, parameters: &Node) -> Result<bool, Vec<Diagnostic>> {
    switch(parameters, &door.key("apply_only"), false)
}

/// It takes the words that Ansible's `bool` filter does.
fn switch(parameters: &Node, key: &str, default: bool) -> Result<bool, Vec<Diagnostic>> {
    let Some(given) = parameters.get(key) else { return Ok(default) };
    match given.scalar_text().unwrap_or_default().to_lowercase().as_str() {
        "true" | "yes" | "on" | "1" => Ok(true),
        "false" | "no" | "off" | "0" => Ok(false),
        _ => Err(invalid(format!("`{key}` must be true or false"))),
    }
}

/// The defaults of the role, for the variables that name one.
pub(crate) fn role_defaults() -> Node {
    map([
        ("calicogen_cidr", Some(text(DEFAULT_CIDR))),
        ("calicogen_block_size", Some(Data::Number(DEFAULT_BLOCK_SIZE.into()).into())),
        ("calicogen_encapsulation", Some(text(DEFAULT_ENCAPSULATION))),
        ("calicogen_nat_outgoing", Some(text(DEFAULT_NAT_OUTGOING))),
        ("calicogen_registry", Some(text(DEFAULT_REGISTRY))),
    ])
}

struct Parameters<'a> {
    door: Door,
    parameters: &'a Node,
}

impl Parameters<'_> {
    fn get(&self, name: &str) -> Option<Node> {
        self.parameters.get(&self.door.key(name)).cloned()
    }

    /// A parameter that the role does not have.
    fn of_class(&self, name: &str) -> Option<Node> {
        self.get(name).filter(|_| self.door == Door::Puppet)
    }

    /// In Ansible a number from `-e` is text, and so is any templated number before ansible-core 2.19.
    fn number(&self, name: &str) -> Option<Node> {
        let node = self.get(name)?;
        let number = node.as_str().filter(|_| self.door == Door::Ansible).and_then(|text| text.parse::<i64>().ok());
        Some(number.map_or(node.clone(), |number| Node { data: Data::Number(number.into()), ..node }))
    }

    /// The pool, and whether all of its parameters have their defaults.
    fn pool(&self) -> (Node, bool) {
        let settings = [
            ("cidr", self.get("cidr"), text(DEFAULT_CIDR)),
            ("block_size", self.number("block_size"), Data::Number(DEFAULT_BLOCK_SIZE.into()).into()),
            ("encapsulation", self.get("encapsulation"), text(DEFAULT_ENCAPSULATION)),
            ("nat_outgoing", self.get("nat_outgoing"), text(DEFAULT_NAT_OUTGOING)),
            ("node_selector", None, text("all()")),
        ];
        let is_default = settings
            .iter()
            .all(|(_, given, default)| given.as_ref().is_none_or(|given| given.to_value() == default.to_value()));
        (map(settings.map(|(key, given, default)| (key, given.or(Some(default))))), is_default)
    }
}

fn invalid(message: String) -> Vec<Diagnostic> {
    vec![Diagnostic::new(&INVALID_VALUE, message)]
}

fn text(text: &str) -> Node {
    Data::Text(text.into()).into()
}

/// A map of those pairs that have a value. It has the place of the first that has one.
fn map<const N: usize>(pairs: [(&str, Option<Node>); N]) -> Node {
    let entry = |(key, value): (&str, Option<Node>)| value.map(|value| Entry::new(key, value.span, value));
    let entries: Vec<Entry> = pairs.into_iter().filter_map(entry).collect();
    let span = entries.iter().map(|entry| entry.key_span).find(|span| span.line > 0).unwrap_or_default();
    Node { data: Data::Map(entries.into()), span }
}

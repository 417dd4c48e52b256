//! One rule of a Calico policy. See `Rule` and `EntityRule` in api/pkg/apis/projectcalico/v3/policy_common.go.

use std::fmt;

use serde_json::Value;

use super::directions::Direction;
use super::field::{Field, lookup};
use super::net::{Cidr, CidrError, Family, Port, PortError, Protocol};
use super::selector_field::{Owner, ParsedSelector, Side};

/// What a rule does with a packet that it matches.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Action {
    /// Accepts it, finally.
    Allow,
    /// Drops it, finally.
    Deny,
    /// Hands it to the next tier.
    Pass,
    /// Logs it and carries on.
    Log,
}

impl Action {
    /// The action in lower case.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Allow => "allow",
            Self::Deny => "deny",
            Self::Pass => "pass",
            Self::Log => "log",
        }
    }

    fn of(value: &Value) -> Option<Self> {
        match value.as_str()? {
            "Allow" => Some(Self::Allow),
            "Deny" => Some(Self::Deny),
            "Pass" => Some(Self::Pass),
            "Log" => Some(Self::Log),
            _ => None,
        }
    }
}

impl fmt::Display for Action {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

/// One rule of a policy. A field that is absent or invalid is `None` or empty.
#[derive(Debug)]
pub struct PolicyRule<'a> {
    /// The cursor at the rule.
    pub field: Field<'a>,
    /// The list that it is in.
    pub direction: Direction,
    /// What it does on a match.
    pub action: Option<Action>,
    /// `protocol` as written, since CEL tells `6` from `"6"`.
    pub written_protocol: Option<&'a Value>,
    /// The protocol that a packet must have.
    pub protocol: Option<Protocol>,
    /// The protocol that it must not have.
    pub not_protocol: Option<Protocol>,
    /// The family that `ipVersion` names.
    pub ip_version: Option<Family>,
    /// The ICMP message that a packet must be.
    pub icmp: Option<Icmp>,
    /// The ICMP message that it must not be.
    pub not_icmp: Option<Icmp>,
    /// Whether it matches on HTTP requests.
    pub has_http: bool,
    /// Whether it has any field besides `action`, `protocol`, `source` and `destination`. Few rules do.
    pub has_more: bool,
    /// Whether it has an unknown field, or an invalid value that is not among its selectors, nets and ports.
    pub is_malformed: bool,
    /// The selectors of both sides.
    pub selectors: Vec<ParsedSelector<'a>>,
    /// The entries of `nets` and `notNets`, on both sides.
    pub nets: Vec<Entry<'a, Result<Cidr, CidrError>>>,
    /// The entries of `ports` and `notPorts`, on both sides.
    pub ports: Vec<Entry<'a, Result<Port, PortError>>>,
    /// The entries of `serviceAccounts.names`, on both sides.
    pub account_names: Vec<Entry<'a, &'a str>>,
    /// The sides that have `services`.
    pub service_sides: Vec<Side>,
    /// The fields that are written as null or as an empty list.
    pub blanks: Vec<Field<'a>>,
}

/// An ICMP type, and one of its codes or all of them.
pub type Icmp = (u8, Option<u8>);

/// One entry of a list in a rule's `source` or `destination`.
#[derive(Debug)]
pub struct Entry<'a, T> {
    /// Where it stands.
    pub field: Field<'a>,
    /// The side that lists it.
    pub side: Side,
    /// Whether the list is `notNets` or `notPorts`.
    pub negated: bool,
    /// What it parses to.
    pub parsed: T,
}

impl<'a> PolicyRule<'a> {
    pub(super) fn parse(field: Field<'a>, direction: Direction) -> Self {
        let mut rule = Self {
            field,
            direction,
            action: None,
            written_protocol: None,
            protocol: None,
            not_protocol: None,
            ip_version: None,
            icmp: None,
            not_icmp: None,
            has_http: false,
            has_more: false,
            is_malformed: false,
            selectors: Vec::new(),
            nets: Vec::new(),
            ports: Vec::new(),
            account_names: Vec::new(),
            service_sides: Vec::new(),
            blanks: Vec::new(),
        };
        for (key, value) in rule.field.as_map().into_iter().flatten() {
            match key.as_str() {
                "action" => rule.action = Action::of(value),
                _ if value.is_null() => rule.blanks.push(rule.field.get(key)),
                "protocol" => {
                    rule.written_protocol = Some(value);
                    rule.protocol = rule.valid(Protocol::from_value(value).ok());
                }
                "source" => rule.parse_side(Side::Source, value),
                "destination" => rule.parse_side(Side::Destination, value),
                _ => rule.parse_detail(key, value),
            }
        }
        rule
    }

    /// The cursor at `source` or `destination`.
    pub fn side(&self, side: Side) -> Field<'a> {
        self.field.get(side.key())
    }

    /// The side that is not the policy's own endpoints.
    pub(crate) fn peer_side(&self) -> Side {
        self.direction.own_and_peer(Side::Source, Side::Destination).1
    }

    /// The entries of `nets` and `notNets` that parse.
    pub fn cidrs(&self) -> impl Iterator<Item = (&Entry<'a, Result<Cidr, CidrError>>, Cidr)> {
        self.nets.iter().filter_map(|entry| Some((entry, entry.parsed.ok()?)))
    }

    /// The namespace and the name in a side's `services`, each where it is given. `None` if the side has none.
    pub fn service(&self, side: Side) -> Option<(Option<&'a str>, Option<&'a str>)> {
        let service =
            self.service_sides.contains(&side).then(|| self.side(side).get("services")).filter(Field::is_set)?;
        Some((service.get("namespace").non_empty_str(), service.get("name").as_str()))
    }

    /// Whether the rule has no condition, and so matches every packet.
    pub fn is_catch_all(&self) -> bool {
        let sets_nothing = |field: &Field<'_>| field.as_map().is_some() && !field.entries().any(|(_, it)| it.is_set());
        self.field.entries().all(|(key, field)| matches!(key, "action" | "metadata") || sets_nothing(&field))
    }

    /// Notes that a field which is present has not parsed.
    fn valid<T>(&mut self, parsed: Option<T>) -> Option<T> {
        self.is_malformed |= parsed.is_none();
        parsed
    }

    fn parse_detail(&mut self, key: &str, value: &Value) {
        let field = Field::root(value);
        self.has_more = true;
        match key {
            "metadata" => {}
            "http" => self.has_http = field.entries().any(|(_, part)| part.is_set()),
            "notProtocol" => self.not_protocol = self.valid(Protocol::from_value(value).ok()),
            "ipVersion" => self.ip_version = self.valid(field.as_i64().and_then(Family::from_version)),
            "icmp" | "notICMP" if lookup(value, "type").is_none_or(Value::is_null) => {}
            "icmp" => self.icmp = self.valid(icmp(&field)),
            "notICMP" => self.not_icmp = self.valid(icmp(&field)),
            _ => self.is_malformed = true,
        }
    }

    fn parse_side(&mut self, side: Side, map: &'a Value) {
        let parent = self.field.child(side.key(), map);
        for (key, value) in map.as_object().into_iter().flatten() {
            let (field, negated) = (parent.child(key, value), key.starts_with("not"));
            let is_valid = match key.as_str() {
                _ if value.is_null() || value.as_array().is_some_and(Vec::is_empty) => {
                    self.blanks.push(field);
                    true
                }
                "selector" | "notSelector" | "namespaceSelector" => self.parse_selector(field, Owner::Rule(side)),
                "serviceAccounts" => {
                    let names = field.get("names");
                    let has_valid_names = !names.value().is_some_and(Value::is_array)
                        || parse_list(&mut self.account_names, &names, side, false, Value::as_str);
                    self.parse_selector(field.get("selector"), Owner::ServiceAccounts(side)) && has_valid_names
                }
                "services" => {
                    self.service_sides.push(side);
                    true
                }
                "nets" | "notNets" => {
                    parse_list(&mut self.nets, &field, side, negated, |net| net.as_str().map(Cidr::parse))
                }
                "ports" | "notPorts" => {
                    parse_list(&mut self.ports, &field, side, negated, |port| Some(Port::from_value(port)))
                }
                _ => !field.is_set(),
            };
            self.is_malformed |= !is_valid;
        }
    }

    /// Gives false for a value that is no text.
    fn parse_selector(&mut self, field: Field<'a>, owner: Owner) -> bool {
        let is_valid = field.as_str().is_some() || !field.is_set();
        self.selectors.extend(ParsedSelector::of(field, owner));
        is_valid
    }
}

/// Adds the items of a list that `parse` takes. Gives false if it does not take them all, or if `list` is no list.
fn parse_list<'a, T>(
    entries: &mut Vec<Entry<'a, T>>,
    list: &Field<'a>,
    side: Side,
    negated: bool,
    parse: impl Fn(&'a Value) -> Option<T>,
) -> bool {
    let (before, length) = (entries.len(), list.as_list().len());
    entries.reserve_exact(length);
    entries
        .extend(list.items().filter_map(|field| Some(Entry { parsed: parse(field.value()?)?, field, side, negated })));
    entries.len() == before + length && (length > 0 || !list.is_set())
}

fn icmp(field: &Field<'_>) -> Option<Icmp> {
    let byte = |field: Field<'_>| u8::try_from(field.as_i64()?).ok();
    let code = field.get("code");
    Some((byte(field.get("type"))?, if code.is_present() { Some(byte(code)?) } else { None }))
}

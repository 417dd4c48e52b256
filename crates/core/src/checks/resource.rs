//! A typed view of one projectcalico.org resource, parsed once for all the rules that look at it.

use serde_json::Value;

use crate::calico::document::Document;
use crate::calico::field::Field;
use crate::calico::kind::Kind;
use crate::calico::net::{Cidr, CidrError, Port, PortError, Protocol};
use crate::calico::selector::{Selector, SelectorError};
use crate::codes::{Layer, Release};

/// One resource under one release.
#[derive(Debug)]
pub(crate) struct Resource<'a> {
    /// What findings are reported on.
    pub document: &'a Document,
    /// The document's kind.
    pub kind: Kind,
    /// The release to check against.
    pub release: Release,
    /// The cursor at `spec`.
    pub spec: Field<'a>,
    /// Every selector: those of `spec`, then those of the rules.
    pub selectors: Vec<ParsedSelector<'a>>,
    /// A policy's ingress rules, then its egress rules.
    pub rules: Vec<PolicyRule<'a>>,
}

/// A selector and what it parses to.
#[derive(Debug)]
pub(crate) struct ParsedSelector<'a> {
    /// Where it stands.
    pub field: Field<'a>,
    /// As written.
    pub text: &'a str,
    /// What it belongs to.
    pub owner: Owner,
    /// The selector, or its first fault.
    pub parsed: Result<Selector, SelectorError>,
}

/// The map that a selector is a field of.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Owner {
    /// The resource's `spec`.
    Spec,
    /// A rule's `source` or `destination`.
    Rule,
    /// The `serviceAccounts` of a rule's side.
    ServiceAccounts,
}

/// One rule of a policy.
#[derive(Debug)]
pub(crate) struct PolicyRule<'a> {
    /// The cursor at the rule.
    pub field: Field<'a>,
    /// Whether it is listed under `egress`.
    pub is_egress: bool,
    /// `protocol` as written, since CEL tells `6` from `"6"`.
    pub written_protocol: Option<&'a Value>,
    /// `protocol`, if it is a valid one.
    pub protocol: Option<Protocol>,
    /// Whether it has any field besides `action`, `protocol`, `source` and `destination`. Few rules do.
    pub has_more: bool,
    /// The entries of `nets` and `notNets`, on both sides.
    pub nets: Vec<Entry<'a, Result<Cidr, CidrError>>>,
    /// The entries of `ports` and `notPorts`, on both sides.
    pub ports: Vec<Entry<'a, Result<Port, PortError>>>,
    /// The sides that have `services`.
    pub service_sides: Vec<Side>,
    /// The fields that are written as null or as an empty list.
    pub blanks: Vec<Field<'a>>,
}

/// The two ends of a connection.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Side {
    /// `source`.
    Source,
    /// `destination`.
    Destination,
}

/// One entry of a rule's nets or ports.
#[derive(Debug)]
pub(crate) struct Entry<'a, T> {
    /// Where it stands.
    pub field: Field<'a>,
    /// The side that lists it.
    pub side: Side,
    /// Whether the list is `notNets` or `notPorts`.
    pub negated: bool,
    /// What it parses to.
    pub parsed: T,
}

impl<'a> Resource<'a> {
    /// Parses the selectors and rules of `document`, which is of `kind`.
    pub(crate) fn new(document: &'a Document, kind: Kind, release: Release) -> Self {
        let spec = document.spec();
        let mut resource = Self { document, kind, release, spec: spec.clone(), selectors: vec![], rules: vec![] };
        for key in kind.row().selectors {
            resource.read_selector(spec.get(key), Owner::Spec);
        }
        if kind.is_policy() {
            let (ingress, egress) = (spec.get("ingress"), spec.get("egress"));
            resource.rules.reserve(ingress.as_list().len() + egress.as_list().len());
            resource.selectors.reserve(2 * resource.rules.capacity());
            ingress.items().for_each(|rule| resource.read_rule(rule, false));
            egress.items().for_each(|rule| resource.read_rule(rule, true));
        }
        resource
    }

    /// Who objects first to a fault that the CRD has checked since `first`, and Calico's validator before that.
    pub(crate) fn crd_since(&self, first: Release) -> Layer {
        if self.release >= first && self.spec.is_present() { Layer::Crd } else { Layer::Calico }
    }

    /// The fields of `spec` at `paths` that have a value. In a path, `[]` stands for each item of a list and `*` for
    /// each key of a map: `communities[].name`, `*[].cidr`.
    pub(crate) fn fields(&self, paths: &[&'a str]) -> Vec<Field<'a>> {
        let mut found = Vec::new();
        for path in paths {
            collect(self.spec.clone(), path, &mut found);
        }
        found
    }

    /// Like [`Resource::fields`], for the fields that hold a text.
    pub(crate) fn texts(&self, paths: &[&'a str]) -> impl Iterator<Item = (Field<'a>, &'a str)> + use<'a> {
        self.fields(paths).into_iter().filter_map(|field| field.as_str().map(|text| (field, text)))
    }

    /// Like [`Resource::texts`], for optional fields, where Calico takes an empty text as none. It checks an empty
    /// item of a list like any other.
    pub(crate) fn set_texts(&self, paths: &[&'a str]) -> Vec<(Field<'a>, &'a str)> {
        let of_path = |path: &&'a str| self.texts(&[path]).filter(|(_, text)| !text.is_empty() || path.ends_with("[]"));
        paths.iter().flat_map(|path| of_path(path).collect::<Vec<_>>()).collect()
    }

    /// The rules that have more than `action`, `protocol`, `source` and `destination`.
    pub(crate) fn detailed_rules(&self) -> impl Iterator<Item = &PolicyRule<'a>> {
        self.rules.iter().filter(|rule| rule.has_more)
    }

    fn read_selector(&mut self, field: Field<'a>, owner: Owner) {
        if let Some(text) = field.as_str() {
            self.selectors.push(ParsedSelector { field, text, owner, parsed: Selector::parse(text) });
        }
    }

    fn read_rule(&mut self, field: Field<'a>, is_egress: bool) {
        let mut rule = PolicyRule {
            field,
            is_egress,
            written_protocol: None,
            protocol: None,
            has_more: false,
            nets: vec![],
            ports: vec![],
            service_sides: vec![],
            blanks: vec![],
        };
        for (key, value) in rule.field.as_map().into_iter().flatten() {
            match key.as_str() {
                "action" => {}
                _ if value.is_null() => rule.blanks.push(rule.field.get(key)),
                "protocol" => (rule.written_protocol, rule.protocol) = (Some(value), Protocol::from_value(value).ok()),
                "source" => self.read_side(&mut rule, Side::Source),
                "destination" => self.read_side(&mut rule, Side::Destination),
                _ => rule.has_more = true,
            }
        }
        self.rules.push(rule);
    }

    fn read_side(&mut self, rule: &mut PolicyRule<'a>, side: Side) {
        let map = rule.side(side);
        for (key, value) in map.as_map().into_iter().flatten() {
            let field = map.get(key);
            let negated = key.starts_with("not");
            match key.as_str() {
                _ if value.is_null() || value.as_array().is_some_and(Vec::is_empty) => rule.blanks.push(field),
                "selector" | "notSelector" | "namespaceSelector" => self.read_selector(field, Owner::Rule),
                "serviceAccounts" => self.read_selector(field.get("selector"), Owner::ServiceAccounts),
                "services" => rule.service_sides.push(side),
                "nets" | "notNets" => rule.nets.extend(
                    field
                        .items()
                        .filter_map(|field| Some(Entry { parsed: Cidr::parse(field.as_str()?), field, side, negated })),
                ),
                "ports" | "notPorts" => rule.ports.extend(field.items().filter_map(|field| {
                    Some(Entry { parsed: Port::from_value(field.value()?), field, side, negated })
                })),
                _ => {}
            }
        }
    }
}

impl<'a> PolicyRule<'a> {
    /// The cursor at `source` or `destination`.
    pub(crate) fn side(&self, side: Side) -> Field<'a> {
        self.field.get(side.key())
    }

    /// The entries of `nets` and `notNets` that parse.
    pub(crate) fn cidrs(&self) -> impl Iterator<Item = (&Entry<'a, Result<Cidr, CidrError>>, Cidr)> {
        self.nets.iter().filter_map(|entry| Some((entry, entry.parsed.ok()?)))
    }
}

impl Side {
    /// Both sides.
    pub(crate) const BOTH: [Self; 2] = [Self::Source, Self::Destination];

    /// The field's name.
    pub(crate) fn key(self) -> &'static str {
        match self {
            Self::Source => "source",
            Self::Destination => "destination",
        }
    }
}

fn collect<'a>(field: Field<'a>, path: &'a str, found: &mut Vec<Field<'a>>) {
    if !field.is_present() {
        return;
    }
    let path = path.strip_prefix('.').unwrap_or(path);
    if path.is_empty() {
        found.push(field);
    } else if let Some(rest) = path.strip_prefix("[]") {
        field.items().for_each(|item| collect(item, rest, found));
    } else if let Some(rest) = path.strip_prefix('*') {
        field.entries().for_each(|(_, entry)| collect(entry, rest, found));
    } else {
        let (key, rest) = path.split_at(path.find(['.', '[']).unwrap_or(path.len()));
        collect(field.get(key), rest, found);
    }
}

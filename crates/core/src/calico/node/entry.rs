//! Reads one entry of the inventory's `nodes`.

use std::collections::BTreeMap;

use super::settings::{NodeSettings, parse_as_number};
use crate::calico::names;
use crate::calico::net::{Cidr, Family};
use crate::calico::selector::{Operator, Selector};
use crate::codes::{input, inventory, schema};
use crate::text::origin::Origin;
use crate::text::placeholder;
use crate::text::report::Report;
use crate::text::wording::{known_keys_help, quoted};

/// The inventory's key.
pub const SECTION: &str = "nodes";

/// The keys of an entry.
pub const ENTRY_KEYS: [&str; 5] = ["selector", "labels", "address", "as_number", "route_reflector_cluster_id"];

/// Settings for the node of one name, or for each node that a selector finds.
#[derive(Debug, Clone)]
pub struct NodeEntry {
    /// The node's name, or beside a selector any word.
    pub key: String,
    /// Which nodes it is for, if not the one that `key` names.
    pub selector: Option<Selector>,
    /// What it sets.
    pub settings: NodeSettings,
    /// Where it was written.
    pub origin: Origin,
}

impl NodeEntry {
    /// The entries of the section, without the values that are reported as wrong.
    pub(super) fn read_all(section: &Origin, report: &mut Report) -> Vec<Self> {
        let mut reader = Reader(report);
        if section.node().as_map().is_none() && section.node().as_bool() != Some(false) {
            let message = format!("`{SECTION}` maps names to entries, and this is {}", section.node().describe());
            reader.0.invalid(section, message).help("write each entry as `NAME:` with its keys below");
        }
        section.entries().filter_map(|(key, origin)| reader.entry(key, origin)).collect()
    }
}

/// Whether the value under a name in `section` is an entry. Anything else but `false` is reported as no such `noun`.
pub(crate) fn is_entry(origin: &Origin, section: &str, noun: &str, report: &mut Report) -> bool {
    let node = origin.node();
    if node.is_null() {
        let help = "indent its keys below it; write `{}` for one without settings, or `false` to leave it out";
        report.raise_on(&inventory::EMPTY_ENTRY, origin, format!("this {noun} has no body")).help(help);
    } else if node.as_map().is_none() && node.as_bool() != Some(false) {
        report
            .invalid(origin, format!("an entry of `{section}` takes a map or false, and this is {}", node.describe()));
    }
    node.as_map().is_some()
}

struct Reader<'r>(&'r mut Report);

impl Reader<'_> {
    fn entry(&mut self, key: &str, origin: Origin) -> Option<NodeEntry> {
        if !is_entry(&origin, SECTION, "node", self.0) {
            return None;
        }
        let has_selector = origin.node().entry("selector").is_some();
        self.unknown_keys(&origin);
        let mut settings = NodeSettings {
            labels: origin.get("labels").map(|labels| self.labels(&labels)).unwrap_or_default(),
            as_number: origin.get("as_number").and_then(|number| self.number(&number)),
            cluster_id: origin.get("route_reflector_cluster_id").and_then(|id| {
                self.parsed(&id, "a cluster ID", |text| text.parse().map_err(|_| "write it like an IPv4 address"))
            }),
            ..NodeSettings::default()
        };
        match origin.get("address") {
            Some(address) if has_selector => {
                self.0.invalid(&address, "an address belongs to one node, and this entry has a selector");
            }
            Some(list) if list.node().as_list().is_some() => {
                list.items().filter(|item| !item.node().is_null()).for_each(|item| self.address(&item, &mut settings));
            }
            Some(address) => self.address(&address, &mut settings),
            None => {}
        }
        let selector = if has_selector { Some(self.selector(&origin)?) } else { None };
        if let Some(error) = names::check_subdomain(key).err().filter(|_| !has_selector) {
            let message = format!("{} cannot be a node's name: {error}", quoted(key));
            self.0.raise_on(&schema::INVALID_NAME, &origin, message).at_key();
            return None;
        }
        Some(NodeEntry { key: key.to_owned(), selector, settings, origin })
    }

    fn unknown_keys(&mut self, entry: &Origin) {
        for (key, value) in entry.entries().filter(|(key, _)| !ENTRY_KEYS.contains(key)) {
            let help = if key.to_lowercase().contains("address") || key.starts_with("ip") {
                "write `address`, which also takes a list of one IPv4 and one IPv6 address".to_owned()
            } else {
                known_keys_help(key, &ENTRY_KEYS)
            };
            self.0
                .raise_on(&input::UNKNOWN_KEY, &value, format!("a node has no key {}", quoted(key)))
                .at_key()
                .help(help);
        }
    }

    /// What `parse` makes of a scalar's text. `what` is the thing that it should be.
    fn parsed<T, E: ToString>(
        &mut self,
        origin: &Origin,
        what: &str,
        parse: impl FnOnce(&str) -> Result<T, E>,
    ) -> Option<T> {
        let node = origin.node();
        let Some(text) = node.scalar_text() else {
            self.0.invalid(origin, format!("expected {what}, and this is {}", node.describe()));
            return None;
        };
        if let Some(found) = placeholder::find(&text).filter(|_| node.span.line > 0) {
            self.0.raise_on(&input::UNRENDERED_TEMPLATE, origin, found.message).help(found.help);
            return None;
        }
        let refuse = |error: E| {
            self.0.invalid(origin, format!("{} is not {what}: {}", quoted(&text), error.to_string()));
        };
        parse(&text).map_err(refuse).ok()
    }

    fn number(&mut self, origin: &Origin) -> Option<u32> {
        self.parsed(origin, "an AS number", |text| {
            parse_as_number(&text.into()).filter(|&number| number > 0).ok_or("those go from 1 to 4294967295")
        })
    }

    fn address(&mut self, origin: &Origin, settings: &mut NodeSettings) {
        let Some(address) = self.parsed(origin, "an address", Cidr::parse_or_address) else { return };
        let slot = if address.family() == Family::V4 { &mut settings.ipv4 } else { &mut settings.ipv6 };
        if slot.replace(address).is_some() {
            self.0.invalid(origin, format!("a node has one {} address, and this is a second", address.family()));
        }
    }

    /// A label whose value is null is left out, so that a later inventory can remove one.
    fn labels(&mut self, origin: &Origin) -> BTreeMap<String, String> {
        if origin.node().as_map().is_none() {
            self.0.invalid(origin, format!("`labels` takes a map, and this is {}", origin.node().describe()));
        }
        let set = origin.entries().filter(|(_, value)| !value.node().is_null());
        set.filter_map(|(key, value)| self.label(key, &value)).collect()
    }

    fn label(&mut self, key: &str, value: &Origin) -> Option<(String, String)> {
        if let Err(error) = names::check_qualified(key) {
            self.0.invalid(value, format!("{} cannot be a label's key: {error}", quoted(key))).at_key();
            return None;
        }
        let parse = |text: &str| names::check_label_value(text).map(|()| (key.to_owned(), text.to_owned()));
        self.parsed(value, "a label's value", parse)
    }

    /// An expression, or a map of labels that must all match.
    fn selector(&mut self, entry: &Origin) -> Option<Selector> {
        let is_blank = |origin: &Origin| {
            origin.node().as_map().is_some_and(<[_]>::is_empty)
                || origin.node().as_str().is_some_and(|text| text.trim().is_empty())
        };
        let Some(origin) = entry.get("selector").filter(|origin| !is_blank(origin)) else {
            let message = "`selector` is empty, so the entry would be for every node";
            let help = "name the nodes, or write `all()` if that is meant";
            self.0.raise_at(&inventory::EMPTY_MATCH, entry, "selector", message).help(help);
            return None;
        };
        if origin.node().as_map().is_none() {
            return self.parsed(&origin, "a selector", str::parse::<Selector>);
        }
        let equals = |(key, value): (String, String)| Selector::Compare {
            key: key.into(),
            operator: Operator::Equals,
            value: value.into(),
        };
        let terms: Vec<_> = origin.entries().map(|(key, value)| self.label(key, &value).map(equals)).collect();
        let mut terms: Vec<_> = terms.into_iter().collect::<Option<_>>()?;
        if terms.len() == 1 { terms.pop() } else { Some(Selector::And(terms)) }
    }
}

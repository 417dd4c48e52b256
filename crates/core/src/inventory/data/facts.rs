//! The facts of the node that the data is read for.

use serde_json::{Map, Value};

use super::files::{File, Files, part_of};
use crate::text::diagnostic::Diagnostic;
use crate::text::node::Node;
use crate::text::source::Dialect;

/// A node's facts, and any other variable that its data may name.
#[derive(Debug, Default)]
pub struct Facts(pub(super) Node);

impl Facts {
    /// The facts in `file`, with `pairs` on top. A dot in a pair's name stands for one level of a structured fact.
    ///
    /// The file is a map, or what `puppet facts`, Puppet's fact cache or Ansible's `setup` module wrap around one.
    pub fn new<'a>(
        file: Option<File>,
        pairs: impl IntoIterator<Item = (&'a str, &'a str)>,
    ) -> Result<Self, Box<Diagnostic>> {
        let mut files = Files::new(Dialect::Psych);
        let root = file.map(|file| files.read(file).and_then(|root| files.require_keys(root))).transpose()?;
        let root = root.unwrap_or_default();
        let certname = root.get("name").filter(|_| root.get("values").is_some());
        let inner = certname.and(root.get("values")).or(root.get("ansible_facts"));
        let mut facts = inner.unwrap_or(&root).to_value();
        if let Some(certname) = certname {
            *slot(&mut facts, "clientcert") = certname.to_value();
        }
        for (name, value) in pairs {
            *slot(&mut facts, name.trim_start_matches("::").trim_start_matches("facts.")) = value.into();
        }
        let certname = facts.pointer("/trusted/certname").or(facts.get("clientcert")).and_then(Value::as_str);
        if let Some(certname) = certname.map(str::to_owned) {
            let (hostname, domain) = certname.split_once('.').unwrap_or((&certname, ""));
            let derived = [
                ("clientcert", certname.as_str()),
                ("trusted.certname", &certname),
                ("trusted.hostname", hostname),
                ("trusted.domain", domain),
            ];
            for (name, value) in derived {
                let slot = slot(&mut facts, name);
                if slot.is_null() {
                    *slot = value.into();
                }
            }
        }
        Ok(Self(Node::from(&facts)))
    }

    /// A variable of Puppet's top scope, such as `facts.os.family` or `::site`, by its segments.
    pub(super) fn variable(&self, segments: &[&str]) -> Option<&Node> {
        let (first, rest) = segments.split_first()?;
        let top = match first.trim_start_matches("::") {
            "facts" => &self.0,
            name => part_of(&self.0, name)?,
        };
        // `--fact os=` says that there is none of `os.family` either.
        rest.iter()
            .try_fold(top, |node, segment| if node.as_str() == Some("") { Some(node) } else { part_of(node, segment) })
    }
}

/// The place for a dotted name, which is made if it is not there.
fn slot<'v>(facts: &'v mut Value, name: &str) -> &'v mut Value {
    name.split('.').fold(facts, |value, key| {
        if !value.is_object() {
            *value = Map::new().into();
        }
        &mut value[key]
    })
}

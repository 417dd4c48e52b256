//! Writes a map as text, JSON or a Graphviz graph.

use std::io::{self, Write};

use calicogen_core::net::Family;
use calicogen_core::wording::escaped;
use serde_json::{Value, json};

use super::html;
use super::labels::pair;
use super::matrix::{Access, Connection, Map};
use super::parties::{Party, PartyKind};

/// A way to write a map.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    /// One line for each pair that is not closed.
    Text,
    /// The parties, and the pairs that are not closed.
    Json,
    /// A Graphviz graph with a cluster for each namespace.
    Dot,
    /// One self-contained page with a matrix.
    Html,
}

impl Map<'_> {
    /// Writes the map.
    pub fn write(&self, format: Format, out: &mut impl Write) -> io::Result<()> {
        match format {
            Format::Text => self.write_text(out),
            Format::Json => self.write_json(out),
            Format::Dot => self.write_dot(out),
            Format::Html => html::write(self, out),
        }
    }

    /// Whether the map has no workload.
    pub fn is_empty(&self) -> bool {
        self.families.is_empty()
    }

    fn write_text(&self, out: &mut impl Write) -> io::Result<()> {
        let labels = self.labels();
        for Connection { family, from, to, access_number, .. } in self.open_connections() {
            writeln!(out, "{}: {}", pair(&from.name, &to.name, family), labels[access_number])?;
        }
        Ok(())
    }

    fn write_json(&self, out: &mut impl Write) -> io::Result<()> {
        let mut separator = "";
        write!(out, "{{\"parties\":[")?;
        for family_map in &self.families {
            for party in &family_map.parties {
                let mut value = json!(party);
                value["ip_version"] = family_map.family.version().into();
                write!(out, "{}\n{value}", std::mem::replace(&mut separator, ","))?;
            }
        }
        let fields = |access: &Access| {
            let [allowed, undecided] = [&access.allowed, &access.undecided].map(|traffic| Value::from(traffic.list()));
            format!("\"allowed\":{allowed},\"undecided\":{undecided}")
        };
        let accesses: Vec<String> = self.accesses.iter().map(fields).collect();
        separator = "";
        write!(out, "\n],\"connections\":[")?;
        for Connection { family, from, to, access_number, .. } in self.open_connections() {
            write!(out, "{}\n{{\"from\":", std::mem::replace(&mut separator, ","))?;
            serde_json::to_writer(&mut *out, &from.name)?;
            out.write_all(b",\"to\":")?;
            serde_json::to_writer(&mut *out, &to.name)?;
            write!(out, ",\"ip_version\":{},{}}}", family.version(), accesses[access_number])?;
        }
        writeln!(out, "\n]}}")
    }

    fn write_dot(&self, out: &mut impl Write) -> io::Result<()> {
        writeln!(out, "digraph policy {{\n  rankdir=LR;\n  node [shape=box, style=rounded];")?;
        let mut parties: Vec<&Party> = self.families.iter().flat_map(|family_map| &family_map.parties).collect();
        parties.sort_by_key(|party| (&party.namespace, &party.name));
        parties.dedup_by_key(|party| &party.name);
        for (number, members) in parties.chunk_by(|a, b| a.namespace == b.namespace).enumerate() {
            match &members[0].namespace {
                Some(namespace) => writeln!(out, "  subgraph cluster_{number} {{\n    label={};", dot_text(namespace))?,
                None => writeln!(out, "  {{")?,
            }
            for party in members {
                let shape = if party.kind == PartyKind::Outside { " [shape=ellipse]" } else { "" };
                writeln!(out, "    {}{shape};", dot_text(&party.name))?;
            }
            writeln!(out, "  }}")?;
        }
        let labels = self.labels();
        for Connection { family, from, to, access, access_number } in self.open_connections() {
            let label = format!("{}{}", if family == Family::V6 { "IPv6: " } else { "" }, labels[access_number]);
            let style = if access.allowed.is_empty() { ", style=dashed" } else { "" };
            writeln!(out, "  {} -> {} [label={}{style}];", dot_text(&from.name), dot_text(&to.name), dot_text(&label))?;
        }
        writeln!(out, "}}")
    }
}

fn dot_text(text: &str) -> String {
    format!("\"{}\"", escaped(text).replace('\\', "\\\\").replace('"', "\\\""))
}

//! The formats of tables, and the renderer that prints them.

use std::io::{self, Write};

use calicogen_core::wording::{counted, escaped, first_few};

use super::{json, nft, text};
use crate::configurator::{RenderError, Renderer};
use crate::tables::{Change, Tables};

/// A way to write tables.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    /// For people.
    Text,
    /// For programs.
    Json,
    /// A script that `nft -f` loads in one step, in place of the last.
    #[serde(rename = "nft")]
    Nftables,
}

impl Format {
    /// Writes all of the tables.
    pub fn write(self, tables: &Tables, out: &mut impl Write) -> io::Result<()> {
        match self {
            Self::Text => text::write(tables, out),
            Self::Json => json::write(tables, out),
            Self::Nftables => nft::write(tables, out),
        }
    }

    /// What this format cannot express of the tables, one sentence each.
    pub fn caveats(self, tables: &Tables) -> Vec<String> {
        if self != Self::Nftables {
            return Vec::new();
        }
        let mut caveats = Vec::new();
        for chain in tables.chains.values() {
            for (entry, doubt) in chain.entries.iter().filter_map(|entry| Some((entry, entry.doubt?))) {
                let (rule, treatment) = (chain.rules_text(entry), nft::treatment_in_doubt(entry.action));
                caveats.push(escaped(format!("{} {rule} is undecided and {treatment}: {doubt}", chain.policy)));
            }
        }
        caveats.sort();
        caveats.dedup();
        let unaddressed: Vec<_> = tables.pods.iter().filter(|(_, pod)| pod.addresses.is_empty()).collect();
        if !unaddressed.is_empty() {
            let names = first_few(unaddressed.iter().map(|(name, _)| escaped(name)), 3);
            caveats
                .push(format!("no rules for {} without an address: {names}", counted(unaddressed.len(), "workload")));
        }
        caveats
    }
}

/// A [`Renderer`] that writes all of the tables after each change.
#[derive(Debug)]
pub struct Printer<W> {
    format: Format,
    out: W,
    tables: Tables,
}

impl<W: Write + Send> Printer<W> {
    /// A renderer that writes to `out`.
    pub fn new(format: Format, out: W) -> Self {
        Self { format, out, tables: Tables::default() }
    }
}

impl<W: Write + Send> Renderer for Printer<W> {
    fn name(&self) -> &str {
        match self.format {
            Format::Text => "text",
            Format::Json => "json",
            Format::Nftables => "nftables",
        }
    }

    fn commit(&mut self, change: &Change) -> Result<(), RenderError> {
        self.tables.apply(change);
        self.format.write(&self.tables, &mut self.out)?;
        Ok(self.out.flush()?)
    }
}

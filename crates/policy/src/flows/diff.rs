//! The observed connections whose verdict a change alters, as data and as text.

use std::fmt;

use calicogen_core::wording::{counted, escaped};
use serde_json::{Value, json};

use crate::sets::Traffic;

/// What a change does to an observed connection.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Effect {
    /// It got through, and will be denied.
    Closed,
    /// Its verdict may change, depending on what neither the flows nor the input show.
    Undecided,
    /// It was denied, and will be allowed.
    Opened,
}

/// An observed connection that a change affects.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Change {
    /// What happens to it.
    pub effect: Effect,
    /// A workload, a network set, a node, `PUBLIC NETWORK` or `PRIVATE NETWORK`.
    pub from: String,
    /// Like `from`.
    pub to: String,
    /// The protocol and port.
    pub port: Traffic,
    /// The packets that were seen, in both directions.
    pub packets: u64,
    /// The bytes in those.
    pub bytes: u64,
    /// What decides it after the change.
    pub reason: String,
}

/// What a change does to the connections of some flows.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct FlowDifference {
    /// What closes, what may change, and what opens; in each part the busiest first.
    pub changes: Vec<Change>,
    /// The connections that got through, though both sides deny them. The input is not what was running.
    pub unexplained: Vec<String>,
    /// Whether there are staged policies after the change, and those did not count.
    pub skips_staged: bool,
}

impl FlowDifference {
    /// The changes as JSON, in the shape of [`crate::map::Difference::to_json`].
    pub fn to_json(&self) -> Value {
        let change = |change: &Change| {
            let ports = |effect| if change.effect == effect { change.port.list() } else { Vec::new() };
            json!({
                "from": change.from,
                "to": change.to,
                "opened": ports(Effect::Opened),
                "closed": ports(Effect::Closed),
                "undecided": ports(Effect::Undecided),
                "packets": change.packets,
                "bytes": change.bytes,
                "reason": change.reason,
            })
        };
        let mut value = json!({"changes": Value::from_iter(self.changes.iter().map(change))});
        if !self.unexplained.is_empty() {
            value["unexplained"] = json!(self.unexplained);
        }
        value
    }
}

impl fmt::Display for FlowDifference {
    /// A line for each connection, and an indented one with its reason.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for Change { effect, from, to, port, packets, bytes, reason } in &self.changes {
            let word = match effect {
                Effect::Closed => "- closed",
                Effect::Undecided => "? undecided",
                Effect::Opened => "+ opened",
            };
            let volume = [(packets, "packet"), (bytes, "byte")].map(|(&count, noun)| counted(count as usize, noun));
            writeln!(f, "{word} {} -> {}: {port} ({})", escaped(from), escaped(to), volume.join(", "))?;
            writeln!(f, "    {}", escaped(reason))?;
        }
        Ok(())
    }
}

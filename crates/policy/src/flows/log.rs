//! Flows, summed up as they are read: memory grows with the distinct connections, and not with the file.

use calicogen_core::net::Protocol;
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::ends::{End, EndFields, Ends};
use crate::map::{MapError, check_known};
use crate::model::Numbered;
use crate::sets::Traffic;

/// Whose Felix has reported a flow. A connection between two pods is reported by both.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Deserialize)]
pub(super) enum Reporter {
    Src,
    Dst,
}

/// A protocol and what Felix reports as its port: for ICMP the type times 256 plus the code, and 0 if it has not looked.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Port {
    protocol: u8,
    number: u16,
}

impl Port {
    pub(super) fn new(protocol: Protocol, number: u16) -> Self {
        let has_number = protocol.has_ports() || protocol == Protocol::ICMP;
        Self { protocol: protocol.number(), number: if has_number { number } else { 0 } }
    }

    pub(super) fn protocol(self) -> Protocol {
        Protocol::from_number(self.protocol)
    }

    /// Whether a rule could be narrower than the flow tells.
    pub(super) fn is_hidden(self) -> bool {
        self.number == 0 && (self.protocol().has_ports() || self.protocol().is_icmp())
    }

    /// All that the first packet may have been.
    pub(super) fn traffic(self) -> Traffic {
        match (self.protocol(), self.number.to_be_bytes()) {
            (protocol, [0, 0]) => Traffic::protocol(protocol),
            (Protocol::ICMP, [kind, code]) => Traffic::icmp(Protocol::ICMP, kind, Some(code)),
            (protocol, _) => Traffic::port(protocol, self.number),
        }
    }
}

/// What one end's Felix has reported of a connection.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Report {
    /// In both directions.
    pub(super) packets: u64,
    pub(super) bytes: u64,
    pub(super) was_allowed: bool,
    pub(super) was_denied: bool,
}

impl Report {
    fn add(&mut self, other: Self) {
        self.packets = self.packets.saturating_add(other.packets);
        self.bytes = self.bytes.saturating_add(other.bytes);
        self.was_allowed |= other.was_allowed;
        self.was_denied |= other.was_denied;
    }
}

/// The reports of both ends.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Reports {
    source: Report,
    destination: Report,
}

impl Reports {
    pub(super) fn with(mut self, other: Self) -> Self {
        self.source.add(other.source);
        self.destination.add(other.destination);
        self
    }

    /// The packets and the bytes. Both ends count the same ones.
    pub(super) fn volume(self) -> (u64, u64) {
        (self.source.packets.max(self.destination.packets), self.source.bytes.max(self.destination.bytes))
    }

    /// Whether the connection got through at least once. The source reports Allow also for what the destination denies.
    pub(super) fn has_passed(self) -> bool {
        self.destination.was_allowed || (self.source.was_allowed && !self.destination.was_denied)
    }
}

/// All flows between two ends on one port.
#[derive(Debug)]
pub(super) struct Connection {
    pub(super) from: u32,
    pub(super) to: u32,
    pub(super) port: Port,
    pub(super) reports: Reports,
}

/// The distinct connections of a flows file.
#[derive(Debug)]
pub struct Flows {
    pub(super) ends: Vec<End>,
    pub(super) connections: Vec<Connection>,
}

impl Flows {
    pub(super) fn ends_of(&self, connection: &Connection) -> [&End; 2] {
        [connection.from, connection.to].map(|end| &self.ends[end as usize])
    }

    /// Refuses a namespace of which the flows say nothing.
    pub(super) fn check_namespaces(&self, chosen: &[String]) -> Result<(), MapError> {
        let known = self.ends.iter().filter_map(|end| end.name.namespace()).collect();
        check_known(chosen, known, "no flow starts or ends there")
    }
}

#[derive(Debug, Default)]
pub(super) struct Collector {
    ends: Ends,
    connections: IndexMap<(u32, u32, Port), Reports, FxBuildHasher>,
}

impl Collector {
    /// Adds one flow, whose `ends` are its source and its destination.
    pub(super) fn add(
        &mut self,
        ends: &[EndFields; 2],
        port: Port,
        by: Reporter,
        report: Report,
    ) -> Result<(), String> {
        let by_source = by == Reporter::Src;
        let (from, to) = (self.ends.number(&ends[0], by_source)?, self.ends.number(&ends[1], !by_source)?);
        let Reports { source, destination } = self.connections.entry((from, to, port)).or_default();
        if by_source { source } else { destination }.add(report);
        Ok(())
    }

    pub(super) fn finish(self) -> Flows {
        let ends = self.ends.finish();
        let connection = |((from, to, port), reports)| Connection { from, to, port, reports };
        let mut connections: Vec<Connection> = self.connections.into_iter().map(connection).collect();

        // The two reporters may have seen other labels, or other revisions, of the same two workloads.
        let mut workloads = Numbered::default();
        let workload_of: Vec<usize> = ends.iter().map(|end| workloads.insert_full(&end.name).0).collect();
        let key = |it: &Connection| (workload_of[it.from as usize], workload_of[it.to as usize], it.port);
        connections.sort_unstable_by_key(key);
        for alike in connections.chunk_by_mut(|a, b| key(a) == key(b)) {
            if !alike.iter().fold(Reports::default(), |all, it| all.with(it.reports)).has_passed() {
                alike.iter_mut().for_each(|it| it.reports.destination.was_denied = true);
            }
        }
        Flows { ends, connections }
    }
}

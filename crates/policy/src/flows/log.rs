//! Flows, summed up as they are read: memory grows with the distinct connections, and not with the file.

use std::collections::BTreeSet;

use calicogen_core::net::Protocol;
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::ends::{End, Ends, Written};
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

/// One flow, as far as it matters here.
pub(super) struct Flow<'a> {
    pub(super) source: &'a Written,
    pub(super) destination: &'a Written,
    pub(super) port: Port,
    pub(super) reporter: Reporter,
    pub(super) is_allowed: bool,
    pub(super) packets: u64,
    pub(super) bytes: u64,
}

/// Packets and bytes in both directions, by reporter, since both count the same ones.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Volume {
    packets: [u64; 2],
    bytes: [u64; 2],
}

impl Volume {
    pub(super) fn add(&mut self, other: &Self) {
        let sums = self.packets.iter_mut().chain(&mut self.bytes);
        sums.zip(other.packets.iter().chain(&other.bytes)).for_each(|(sum, more)| *sum = sum.saturating_add(*more));
    }

    pub(super) fn packets(&self) -> u64 {
        self.packets[0].max(self.packets[1])
    }

    pub(super) fn bytes(&self) -> u64 {
        self.bytes[0].max(self.bytes[1])
    }
}

/// What the reporters have said of a connection.
#[derive(Debug, Clone, Copy, Default)]
struct Reports {
    has_left: bool,
    has_arrived: bool,
    was_refused: bool,
}

impl Reports {
    /// The source reports Allow also for what the destination then denies.
    fn has_passed(self) -> bool {
        self.has_arrived || (self.has_left && !self.was_refused)
    }

    fn with(self, other: Self) -> Self {
        Self {
            has_left: self.has_left || other.has_left,
            has_arrived: self.has_arrived || other.has_arrived,
            was_refused: self.was_refused || other.was_refused,
        }
    }
}

/// All flows between two ends on one port.
#[derive(Debug)]
pub(super) struct Connection {
    pub(super) from: u32,
    pub(super) to: u32,
    pub(super) port: Port,
    pub(super) volume: Volume,
    reports: Reports,
}

impl Connection {
    /// Whether it got through at least once.
    pub(super) fn has_passed(&self) -> bool {
        self.reports.has_passed()
    }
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

    pub(super) fn namespaces(&self) -> BTreeSet<&str> {
        self.ends.iter().filter_map(|end| end.name.namespace()).collect()
    }

    /// Refuses a namespace of which the flows say nothing.
    pub(super) fn check_namespaces(&self, chosen: &[String]) -> Result<(), MapError> {
        check_known(chosen, self.namespaces(), "no flow starts or ends there")
    }
}

#[derive(Debug, Default)]
pub(super) struct Collector {
    ends: Ends,
    connections: IndexMap<(u32, u32, Port), (Volume, Reports), FxBuildHasher>,
}

impl Collector {
    pub(super) fn add(&mut self, flow: &Flow<'_>) -> Result<(), String> {
        let by_source = flow.reporter == Reporter::Src;
        let (from, to) = (self.ends.number(flow.source, by_source)?, self.ends.number(flow.destination, !by_source)?);
        let (volume, reports) = self.connections.entry((from, to, flow.port)).or_default();
        let mut more = Volume::default();
        (more.packets[flow.reporter as usize], more.bytes[flow.reporter as usize]) = (flow.packets, flow.bytes);
        volume.add(&more);
        *reports = reports.with(Reports {
            has_left: by_source && flow.is_allowed,
            has_arrived: !by_source && flow.is_allowed,
            was_refused: !by_source && !flow.is_allowed,
        });
        Ok(())
    }

    pub(super) fn finish(self) -> Flows {
        let ends = self.ends.finish();
        let connection = |((from, to, port), (volume, reports))| Connection { from, to, port, volume, reports };
        let mut connections: Vec<Connection> = self.connections.into_iter().map(connection).collect();

        // The two reporters may have seen other labels, or other revisions, of the same two workloads.
        let mut workloads = Numbered::default();
        let workload_of: Vec<usize> = ends.iter().map(|end| workloads.insert_full(&end.name).0).collect();
        let key = |it: &Connection| (workload_of[it.from as usize], workload_of[it.to as usize], it.port);
        connections.sort_unstable_by_key(key);
        for alike in connections.chunk_by_mut(|a, b| key(a) == key(b)) {
            if !alike.iter().fold(Reports::default(), |all, it| all.with(it.reports)).has_passed() {
                alike.iter_mut().for_each(|it| it.reports.was_refused = true);
            }
        }
        Flows { ends, connections }
    }
}

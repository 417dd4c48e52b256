//! Sets of protocols with their destination ports or ICMP messages.

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

use calicogen_core::net::Protocol;
use calicogen_core::wording::quoted;

use super::ranges::{Point, Ranges};

/// A set of kinds of packet. A point holds the protocol in bits 16 to 23, and below them the port, or ICMP's type and
/// code. No connection uses port 0, so it goes with port 1, and `1:65535` is the whole protocol.
pub type Traffic = Ranges<u32>;

/// ICMP's echo requests and replies, for IPv4 and IPv6. Their code is always 0.
const ECHO_TYPES: [u8; 4] = [0, 8, 128, 129];

impl Point for u32 {
    fn next(self) -> Option<Self> {
        self.checked_add(1)
    }

    fn previous(self) -> Option<Self> {
        self.checked_sub(1)
    }
}

fn point(protocol: Protocol, detail: u16) -> u32 {
    u32::from(protocol.number()) << 16 | u32::from(detail)
}

impl Traffic {
    /// Every packet.
    pub fn everything() -> Self {
        Self::between(0, point(Protocol::from_number(u8::MAX), u16::MAX))
    }

    /// Every packet of a protocol.
    pub fn protocol(protocol: Protocol) -> Self {
        Self::between(point(protocol, 0), point(protocol, u16::MAX))
    }

    /// Some ports of a protocol.
    pub fn ports(protocol: Protocol, ports: RangeInclusive<u16>) -> Self {
        match ports.into_inner() {
            (_, 0) => Self::default(),
            (1, last) => Self::between(point(protocol, 0), point(protocol, last)),
            (first, last) => Self::between(point(protocol, first), point(protocol, last)),
        }
    }

    /// One port of a protocol.
    pub fn port(protocol: Protocol, port: u16) -> Self {
        Self::ports(protocol, port..=port)
    }

    /// One type of ICMP or ICMPv6 message, with one code or with all.
    pub fn icmp(protocol: Protocol, kind: u8, code: Option<u8>) -> Self {
        let at = |code| point(protocol, u16::from_be_bytes([kind, code]));
        Self::between(at(code.unwrap_or(0)), at(code.unwrap_or(u8::MAX)))
    }

    /// Whether every packet is in the set.
    pub fn is_everything(&self) -> bool {
        *self == Self::everything()
    }

    /// The protocols that have a packet in the set.
    pub fn protocols(&self) -> Vec<Protocol> {
        let numbers = self.ranges().iter().flat_map(|&(first, last)| (first >> 16) as u8..=(last >> 16) as u8);
        let mut protocols: Vec<_> = numbers.map(Protocol::from_number).collect();
        protocols.dedup();
        protocols
    }

    /// Whether every packet of `protocol` is in the set.
    pub fn has_whole(&self, protocol: Protocol) -> bool {
        self.covers(&Self::protocol(protocol))
    }

    /// Every packet of those protocols in the set for which `is_wanted` holds.
    pub(crate) fn whole_protocols(&self, is_wanted: impl FnMut(&Protocol) -> bool) -> Self {
        self.protocols().into_iter().filter(is_wanted).map(Self::protocol).collect()
    }

    /// The ranges of ports of one protocol. For ICMP a number is the type times 256 plus the code.
    pub fn details(&self, protocol: Protocol) -> impl Iterator<Item = (u16, u16)> {
        let lowest = u16::from(protocol.has_ports());
        self.within(point(protocol, lowest), point(protocol, u16::MAX)).map(|(first, last)| (first as u16, last as u16))
    }

    /// One text per range, such as `tcp/80`, `udp/1-52`, `icmp/8`, `sctp` or `ip/47-50`.
    pub fn texts(&self) -> Vec<String> {
        let mut texts = Vec::new();
        let protocols = self.protocols();
        let unnamed_run = |a: &Protocol, b: &Protocol| {
            a.name().is_none() && b.name().is_none() && a.number().checked_add(1) == Some(b.number())
        };
        for run in protocols.chunk_by(unnamed_run) {
            let (first, last) = (run[0], run[run.len() - 1]);
            match first.name().map(str::to_ascii_lowercase) {
                None => texts.push(format!("ip/{}", span(first.number(), last.number()))),
                Some(name) if self.has_whole(first) => texts.push(name),
                Some(name) => texts.extend(self.detail_texts(first).iter().map(|detail| format!("{name}/{detail}"))),
            }
        }
        texts
    }

    /// The set as JSON output has it: `["all"]`, or else [`Traffic::texts`].
    pub fn list(&self) -> Vec<String> {
        if self.is_everything() { vec!["all".to_owned()] } else { self.texts() }
    }

    /// The ICMP messages of one protocol: ranges of whole types, and the ranges of codes of the other types.
    pub(crate) fn icmp_messages(&self, protocol: Protocol) -> Vec<(RangeInclusive<u8>, Option<RangeInclusive<u8>>)> {
        let mut messages: Vec<(RangeInclusive<u8>, Option<RangeInclusive<u8>>)> = Vec::new();
        for (first, last) in self.details(protocol) {
            let ([first_type, first_code], [last_type, last_code]) = (first.to_be_bytes(), last.to_be_bytes());
            for kind in first_type..=last_type {
                let low = if kind == first_type { first_code } else { 0 };
                let high = if kind == last_type { last_code } else { u8::MAX };
                let codes = Some(low..=high).filter(|codes| *codes != (0..=u8::MAX));
                match messages.last_mut() {
                    Some((types, None)) if codes.is_none() && kind > first_type => *types = *types.start()..=kind,
                    _ => messages.push((kind..=kind, codes)),
                }
            }
        }
        messages
    }

    fn detail_texts(&self, protocol: Protocol) -> Vec<String> {
        if !protocol.is_icmp() {
            return self.details(protocol).map(|(first, last)| span(first, last)).collect();
        }
        let text = |(types, codes): (RangeInclusive<u8>, Option<RangeInclusive<u8>>)| match codes {
            Some(codes) => format!("{}/{}", types.start(), span(codes.start(), codes.end())),
            None => span(types.start(), types.end()),
        };
        self.icmp_messages(protocol).into_iter().map(text).collect()
    }
}

/// `7`, or `7-9`.
pub(crate) fn span<T: PartialEq + fmt::Display>(first: T, last: T) -> String {
    if first == last { first.to_string() } else { format!("{first}-{last}") }
}

impl fmt::Display for Traffic {
    /// `all`, `none`, a list, or `all but` a list where most protocols are in the set.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_empty() {
            f.write_str("none")
        } else if self.is_everything() {
            f.write_str("all")
        } else if self.protocols().len() > 128 {
            write!(f, "all but {}", Self::everything().without(self).texts().join(", "))
        } else {
            f.write_str(&self.texts().join(", "))
        }
    }
}

/// Why a text names no kind of packet.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{} is not a protocol and port such as tcp/80, udp/53, sctp/9000, icmp/8, icmpv6/128 or ip/47", quoted(.0))]
pub struct TrafficError(String);

impl FromStr for Traffic {
    type Err = TrafficError;

    /// Reads `tcp/80`, `icmp/8`, `icmp/3/4` (type and code) or `ip/47`, in any letter case. As in a rule's `ports`,
    /// `53/UDP` works too, and a bare number is a TCP port.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let is_number = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit());
        let traffic = match *text.split('/').collect::<Vec<_>>() {
            [port] if is_number(port) => packets("tcp", port, None),
            [port, name] if is_number(port) && !is_number(name) => packets(name, port, None),
            [name, detail] => packets(name, detail, None),
            [name, kind, code] => packets(name, kind, Some(code)),
            _ => None,
        };
        traffic.filter(|traffic| !traffic.is_empty()).ok_or_else(|| TrafficError(text.to_owned()))
    }
}

fn packets(name: &str, detail: &str, code: Option<&str>) -> Option<Traffic> {
    if name.eq_ignore_ascii_case("ip") && code.is_none() {
        return Some(Traffic::protocol(Protocol::from_number(detail.parse().ok()?)));
    }
    let protocol = Protocol::parse_any_case(name).ok()?;
    if protocol.is_icmp() {
        let kind = detail.parse().ok()?;
        let code = code.map(str::parse).transpose().ok()?;
        return Some(Traffic::icmp(protocol, kind, code.or(ECHO_TYPES.contains(&kind).then_some(0))));
    }
    let port = detail.parse().ok().filter(|_| code.is_none())?;
    match protocol {
        // No rule can name its ports, so they all share one verdict.
        Protocol::UDPLITE => Some(Traffic::protocol(protocol)),
        _ => protocol.has_ports().then(|| Traffic::port(protocol, port)),
    }
}

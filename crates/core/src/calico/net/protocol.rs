//! IP protocols.

use std::fmt;

use serde_json::Value;

use crate::text::scalar::is_digits;

/// An IP protocol. Names and numbers compare equal: `TCP` is `6`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Protocol(u8);

/// Why a value is not a protocol. Reads well after "`TEXT` is not a protocol: ".
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ProtocolError {
    /// A known name in other letter case, such as `tcp`.
    #[error("Calico spells it `{0}`")]
    WrongCase(Protocol),
    /// 0, or a number that does not fit a byte.
    #[error("protocol numbers go from 1 to 255")]
    OutOfRange,
    /// Anything else.
    #[error("the names are TCP, UDP, ICMP, ICMPv6, SCTP and UDPLite, and any other protocol goes by its number")]
    Unknown,
}

impl Protocol {
    /// ICMP for IPv4.
    pub const ICMP: Self = Self(1);
    /// TCP.
    pub const TCP: Self = Self(6);
    /// UDP.
    pub const UDP: Self = Self(17);
    /// ICMP for IPv6.
    pub const ICMPV6: Self = Self(58);
    /// SCTP.
    pub const SCTP: Self = Self(132);
    /// UDP-Lite.
    pub const UDPLITE: Self = Self(136);

    const NAMES: [(&'static str, Self); 6] = [
        ("TCP", Self::TCP),
        ("UDP", Self::UDP),
        ("ICMP", Self::ICMP),
        ("ICMPv6", Self::ICMPV6),
        ("SCTP", Self::SCTP),
        ("UDPLite", Self::UDPLITE),
    ];

    /// The protocol with this number.
    pub const fn from_number(number: u8) -> Self {
        Self(number)
    }

    /// Reads a JSON number or string as Calico's validator does.
    pub fn from_value(value: &Value) -> Result<Self, ProtocolError> {
        match value {
            Value::String(text) => Self::parse(text),
            Value::Number(number) => match number.as_f64() {
                Some(float) if float.fract() == 0.0 => Self::numbered(u8::try_from(float as i64).ok()),
                _ => Err(ProtocolError::Unknown),
            },
            _ => Err(ProtocolError::Unknown),
        }
    }

    /// Reads a text as Calico's validator does: 1 to 255, or a name in its exact letter case.
    pub fn parse(text: &str) -> Result<Self, ProtocolError> {
        if is_digits(text) {
            return Self::numbered(text.parse().ok());
        }
        match Self::NAMES.iter().find(|(name, _)| name.eq_ignore_ascii_case(text)) {
            Some(&(name, protocol)) if name == text => Ok(protocol),
            Some(&(_, protocol)) => Err(ProtocolError::WrongCase(protocol)),
            None => Err(ProtocolError::Unknown),
        }
    }

    /// Like [`Protocol::parse`], in any letter case: as Felix reads it, and for the command line.
    pub fn parse_any_case(text: &str) -> Result<Self, ProtocolError> {
        match Self::parse(text) {
            Err(ProtocolError::WrongCase(protocol)) => Ok(protocol),
            other => other,
        }
    }

    /// The number in the IP header.
    pub const fn number(self) -> u8 {
        self.0
    }

    /// Calico's name for it, if it has one.
    pub fn name(self) -> Option<&'static str> {
        Self::NAMES.iter().find(|(_, protocol)| *protocol == self).map(|(name, _)| *name)
    }

    /// Whether a Calico rule may match its ports: TCP, UDP and SCTP.
    pub fn has_ports(self) -> bool {
        matches!(self, Self::TCP | Self::UDP | Self::SCTP)
    }

    /// Whether it is ICMP, of either family.
    pub fn is_icmp(self) -> bool {
        matches!(self, Self::ICMP | Self::ICMPV6)
    }

    fn numbered(number: Option<u8>) -> Result<Self, ProtocolError> {
        number.filter(|&number| number != 0).map(Self).ok_or(ProtocolError::OutOfRange)
    }
}

impl fmt::Display for Protocol {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.name() {
            Some(name) => formatter.write_str(name),
            None => write!(formatter, "{}", self.0),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn reads_names_and_numbers() {
        for (value, protocol) in [
            (json!("TCP"), Ok(Protocol::TCP)),
            (json!(6), Ok(Protocol::TCP)),
            (json!("6"), Ok(Protocol::TCP)),
            (json!("icmpv6"), Err(ProtocolError::WrongCase(Protocol::ICMPV6))),
            (json!(0), Err(ProtocolError::OutOfRange)),
            (json!(256), Err(ProtocolError::OutOfRange)),
            (json!("GRE"), Err(ProtocolError::Unknown)),
        ] {
            assert_eq!(Protocol::from_value(&value), protocol, "{value}");
        }
    }
}

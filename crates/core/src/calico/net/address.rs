//! Single IP addresses.

use std::fmt;
use std::net::IpAddr;

use crate::text::scalar::is_digits;

/// IPv4 or IPv6.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Family {
    /// IPv4.
    V4,
    /// IPv6.
    V6,
}

impl Family {
    /// Both families.
    pub const BOTH: [Self; 2] = [Self::V4, Self::V6];

    /// The family of an address.
    pub fn of(address: IpAddr) -> Self {
        if address.is_ipv4() { Self::V4 } else { Self::V6 }
    }

    /// The family that an `ipVersion` of 4 or 6 names.
    pub fn from_version(version: i64) -> Option<Self> {
        match version {
            4 => Some(Self::V4),
            6 => Some(Self::V6),
            _ => None,
        }
    }

    /// 4 or 6.
    pub fn version(self) -> u8 {
        match self {
            Self::V4 => 4,
            Self::V6 => 6,
        }
    }

    /// The length of an address in bits.
    pub fn bits(self) -> u8 {
        match self {
            Self::V4 => 32,
            Self::V6 => 128,
        }
    }
}

impl fmt::Display for Family {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "IPv{}", self.version())
    }
}

/// Why a text is not an IP address. Reads well after "`TEXT` is not an address: ".
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum AddressError {
    /// No text at all.
    #[error("it is empty")]
    Empty,
    /// White space before, after or inside.
    #[error("it contains white space")]
    WhiteSpace,
    /// `10.0.0.01`, which some programs read as octal.
    #[error("a part of the address has a leading zero")]
    LeadingZero,
    /// `10.0.0.256`.
    #[error("a part of the address is above 255")]
    PartTooLarge,
    /// `10.0.0.1/32` where only an address belongs.
    #[error("it has a prefix length")]
    HasPrefix,
    /// `::ffff:10.0.0.1`, where the strict parser is in use.
    #[error("an IPv4 address must not be written in IPv6 form")]
    Mapped,
    /// Anything else.
    #[error("it is written as neither IPv4 nor IPv6")]
    Malformed,
}

/// Parses an address as Go's `net.ParseIP` does, and so Calico: an IPv4-mapped address counts as IPv4.
pub fn parse_address(text: &str) -> Result<IpAddr, AddressError> {
    parse_as_written(text).map(|address| address.to_canonical())
}

/// Parses an address as the `ip()` and `isIP()` functions of Kubernetes' CEL do, which refuse IPv4-mapped addresses.
pub fn parse_address_strict(text: &str) -> Result<IpAddr, AddressError> {
    let address = parse_as_written(text)?;
    if address == address.to_canonical() { Ok(address) } else { Err(AddressError::Mapped) }
}

pub(super) fn parse_as_written(text: &str) -> Result<IpAddr, AddressError> {
    text.parse().map_err(|_| diagnose(text))
}

fn diagnose(text: &str) -> AddressError {
    if text.is_empty() {
        return AddressError::Empty;
    }
    if text.contains(char::is_whitespace) {
        return AddressError::WhiteSpace;
    }
    if text.split_once('/').is_some_and(|(address, _)| address.parse::<IpAddr>().is_ok()) {
        return AddressError::HasPrefix;
    }
    let parts: Vec<&str> = text.split('.').collect();
    if parts.len() != 4 || !parts.iter().all(|part| is_digits(part)) {
        AddressError::Malformed
    } else if parts.iter().any(|part| part.parse::<u8>().is_err()) {
        AddressError::PartTooLarge
    } else {
        AddressError::LeadingZero
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_the_cause() {
        for (text, cause) in [
            ("", AddressError::Empty),
            ("10.0.0.1 ", AddressError::WhiteSpace),
            ("10.0.0.01", AddressError::LeadingZero),
            ("10.0.0.256", AddressError::PartTooLarge),
            ("10.0.0.1/32", AddressError::HasPrefix),
            ("10.0.0", AddressError::Malformed),
            ("fe80::1%eth0", AddressError::Malformed),
        ] {
            assert_eq!(parse_address(text), Err(cause), "{text}");
        }
    }

    #[test]
    fn a_mapped_address_is_ipv4_or_refused() {
        assert_eq!(parse_address("::ffff:10.0.0.1").map(Family::of), Ok(Family::V4));
        assert_eq!(parse_address_strict("::ffff:10.0.0.1"), Err(AddressError::Mapped));
    }
}

//! Address ranges.

use std::fmt;
use std::net::IpAddr;
use std::str::FromStr;

use ipnet::IpNet;

use super::address::{AddressError, Family, parse_address, parse_as_written};
use crate::text::scalar::is_digits;

/// The bits that an IPv4-mapped IPv6 address has before its IPv4 part.
const MAPPED_PREFIX: u8 = 96;

/// An address with a prefix length. It keeps its host bits: [`Cidr::masked`] drops them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Cidr(IpNet);

/// Why a text is not a CIDR. Reads well after "`TEXT` is not a CIDR: ".
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum CidrError {
    /// The part before the slash is wrong.
    #[error(transparent)]
    Address(#[from] AddressError),
    /// A bare address, which is given.
    #[error("it has no prefix length")]
    NoPrefix(IpAddr),
    /// The part after the slash is no plain number.
    #[error("the prefix length is not a plain number")]
    BadPrefix,
    /// The prefix is longer than the address.
    #[error("an {0} prefix length is at most {bits}", bits = .0.bits())]
    PrefixTooLong(Family),
}

impl Cidr {
    /// Parses as Go's `net.ParseCIDR` does, and so Calico and the operator: the prefix length is needed, host bits
    /// are allowed, leading zeros in the address are not, and an IPv4-mapped range counts as IPv4.
    pub fn parse(text: &str) -> Result<Self, CidrError> {
        Self::parse_as_written(text).map(Self::unmapped)
    }

    /// Like [`Cidr::parse`], but a bare address stands for itself, as in Calico's network sets.
    pub fn parse_or_address(text: &str) -> Result<Self, CidrError> {
        match Self::parse(text) {
            Err(CidrError::NoPrefix(address)) => Ok(Self::from(address)),
            other => other,
        }
    }

    /// Parses as the `cidr()` function of Kubernetes' CEL does: no IPv4-mapped range, no leading zero anywhere.
    pub fn parse_strict(text: &str) -> Result<Self, CidrError> {
        let cidr = Self::parse_as_written(text)?;
        if cidr.address() != cidr.address().to_canonical() {
            return Err(AddressError::Mapped.into());
        }
        if text.contains("/0") && !text.ends_with("/0") {
            return Err(CidrError::BadPrefix);
        }
        Ok(cidr)
    }

    /// Parses as a schema's `format: cidr` does, which reads past leading zeros.
    pub fn parse_sloppy(text: &str) -> Result<Self, CidrError> {
        Self::parse(text).or_else(|error| Self::parse(&without_leading_zeros(text)).map_err(|_| error))
    }

    /// The range of `prefix_len` bits around `address`, unless the address is shorter than that.
    pub fn new(address: IpAddr, prefix_len: u8) -> Option<Self> {
        IpNet::new(address, prefix_len).ok().map(Self)
    }

    /// The address as written, host bits included.
    pub fn address(self) -> IpAddr {
        self.0.addr()
    }

    /// The number after the slash.
    pub fn prefix_len(self) -> u8 {
        self.0.prefix_len()
    }

    /// IPv4 or IPv6.
    pub fn family(self) -> Family {
        Family::of(self.address())
    }

    /// The same range, with its host bits cleared.
    pub fn masked(self) -> Self {
        Self(self.0.trunc())
    }

    /// Whether the address is not the first of its range.
    pub fn has_host_bits(self) -> bool {
        self != self.masked()
    }

    /// The first address of the range.
    pub fn first(self) -> IpAddr {
        self.0.network()
    }

    /// The last address of the range.
    pub fn last(self) -> IpAddr {
        self.0.broadcast()
    }

    /// Whether all of `other` lies in this range.
    pub fn contains(self, other: Self) -> bool {
        self.0.contains(&other.0)
    }

    /// Whether `address` lies in this range.
    pub fn contains_address(self, address: IpAddr) -> bool {
        self.0.contains(&address)
    }

    /// Whether the two ranges share an address.
    pub fn overlaps(self, other: Self) -> bool {
        self.contains(other) || other.contains(self)
    }

    /// The range as `ipnet` has it, for subnetting and aggregation.
    pub fn net(self) -> IpNet {
        self.0
    }

    fn parse_as_written(text: &str) -> Result<Self, CidrError> {
        let Some((address, prefix)) = text.split_once('/') else {
            return Err(CidrError::NoPrefix(parse_address(text)?));
        };
        let address = parse_as_written(address)?;
        if prefix.contains(char::is_whitespace) {
            return Err(AddressError::WhiteSpace.into());
        }
        if !is_digits(prefix) {
            return Err(CidrError::BadPrefix);
        }
        let cidr = prefix.parse().ok().and_then(|prefix_len| Self::new(address, prefix_len));
        cidr.ok_or(CidrError::PrefixTooLong(Family::of(address)))
    }

    fn unmapped(self) -> Self {
        let address = self.address().to_canonical();
        if address == self.address() {
            return self;
        }
        let prefix_len = self.prefix_len().checked_sub(MAPPED_PREFIX);
        prefix_len.and_then(|prefix_len| Self::new(address, prefix_len)).unwrap_or(self)
    }
}

fn without_leading_zeros(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    for mut part in text.split_inclusive(['.', ':', '/']) {
        while let Some(rest) = part.strip_prefix('0')
            && rest.starts_with(|next: char| next.is_ascii_hexdigit())
        {
            part = rest;
        }
        plain.push_str(part);
    }
    plain
}

impl From<IpAddr> for Cidr {
    fn from(address: IpAddr) -> Self {
        Self(address.into())
    }
}

impl From<IpNet> for Cidr {
    fn from(net: IpNet) -> Self {
        Self(net)
    }
}

impl FromStr for Cidr {
    type Err = CidrError;

    fn from_str(text: &str) -> Result<Self, CidrError> {
        Self::parse(text)
    }
}

impl fmt::Display for Cidr {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

impl serde::Serialize for Cidr {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> serde::Deserialize<'de> for Cidr {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        Self::parse(&text).map_err(|error| serde::de::Error::custom(format!("`{text}` is not a CIDR: {error}")))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_parsers_differ_where_their_models_do() {
        // Go, Go or a bare address, CEL, `format: cidr`.
        for (text, accepted) in [
            ("10.0.0.0/8", [true, true, true, true]),
            ("10.0.0.1/8", [true, true, true, true]),
            ("::/0", [true, true, true, true]),
            ("10.0.0.1", [false, true, false, false]),
            ("010.0.0.0/8", [false, false, false, true]),
            ("0fd00::/8", [false, false, false, true]),
            ("10.0.0.0/08", [true, true, false, true]),
            ("::ffff:10.0.0.0/104", [true, true, false, true]),
            ("10.0.0.0/33", [false, false, false, false]),
            ("10.0.0.0/+8", [false, false, false, false]),
            ("10.0.0.0/", [false, false, false, false]),
        ] {
            let parsers = [Cidr::parse, Cidr::parse_or_address, Cidr::parse_strict, Cidr::parse_sloppy];
            assert_eq!(parsers.map(|parse| parse(text).is_ok()), accepted, "{text}");
        }
    }

    #[test]
    fn a_mapped_range_is_ipv4() {
        assert_eq!(Cidr::parse("::ffff:10.0.0.0/104"), Cidr::parse("10.0.0.0/8"));
    }

    #[test]
    fn compares_ranges_whatever_their_host_bits() {
        let [wide, narrow, other] = ["10.0.0.9/8", "10.1.0.0/16", "::/0"].map(|text| Cidr::parse(text).unwrap());
        assert!(wide.has_host_bits() && !narrow.has_host_bits());
        assert!(wide.contains(narrow) && !narrow.contains(wide));
        assert!(narrow.overlaps(wide) && !other.overlaps(wide));
    }
}

//! Sets of IPv4 and IPv6 addresses.

use std::fmt;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use calicogen_core::net::Family;
use ipnet::{IpNet, Ipv4Subnets, Ipv6Subnets};

use super::ranges::{Point, Ranges};

/// A set of addresses of either family.
pub type Addresses = Ranges<IpAddr>;

impl Point for IpAddr {
    fn next(self) -> Option<Self> {
        match self {
            Self::V4(address) => address.to_bits().checked_add(1).map(|bits| Ipv4Addr::from_bits(bits).into()),
            Self::V6(address) => address.to_bits().checked_add(1).map(|bits| Ipv6Addr::from_bits(bits).into()),
        }
    }

    fn previous(self) -> Option<Self> {
        match self {
            Self::V4(address) => address.to_bits().checked_sub(1).map(|bits| Ipv4Addr::from_bits(bits).into()),
            Self::V6(address) => address.to_bits().checked_sub(1).map(|bits| Ipv6Addr::from_bits(bits).into()),
        }
    }
}

impl Addresses {
    /// The addresses of some networks.
    pub fn of_nets(nets: impl IntoIterator<Item = IpNet>) -> Self {
        nets.into_iter().map(|net| (net.network(), net.broadcast())).collect()
    }

    /// The addresses of some networks that the source spells out.
    pub(crate) fn of_cidrs(cidrs: &[&'static str]) -> Self {
        Self::of_nets(cidrs.iter().filter_map(|cidr| cidr.parse().ok()))
    }

    /// Every address of a family.
    pub fn of_family(family: Family) -> Self {
        match family {
            Family::V4 => Self::between(Ipv4Addr::UNSPECIFIED.into(), Ipv4Addr::BROADCAST.into()),
            Family::V6 => Self::between(Ipv6Addr::UNSPECIFIED.into(), Ipv6Addr::from_bits(u128::MAX).into()),
        }
    }

    /// The members of one family.
    #[must_use]
    pub fn in_family(&self, family: Family) -> Self {
        self.intersection(&Self::of_family(family))
    }

    /// The families that have a member.
    pub fn families(&self) -> Families {
        let ranges = self.ranges();
        Families {
            v4: ranges.first().is_some_and(|(first, _)| first.is_ipv4()),
            v6: ranges.last().is_some_and(|(first, _)| first.is_ipv6()),
        }
    }

    /// The number of members, but at most `u128::MAX`.
    pub fn size(&self) -> u128 {
        let bits = |address| match address {
            IpAddr::V4(address) => u128::from(address.to_bits()),
            IpAddr::V6(address) => address.to_bits(),
        };
        let sizes = self.ranges().iter().map(|&(first, last)| (bits(last) - bits(first)).saturating_add(1));
        sizes.fold(0, u128::saturating_add)
    }

    /// One text per range: an address, a CIDR, or `first-last`.
    pub fn texts(&self) -> impl Iterator<Item = String> {
        self.ranges().iter().map(|&(first, last)| match single_net(first, last) {
            _ if first == last => first.to_string(),
            Some(net) => net.to_string(),
            None => format!("{first}-{last}"),
        })
    }
}

pub(crate) fn first_of_family(addresses: &[IpAddr], family: Family) -> Option<IpAddr> {
    addresses.iter().copied().find(|&address| Family::of(address) == family)
}

fn single_net(first: IpAddr, last: IpAddr) -> Option<IpNet> {
    let widest = match (first, last) {
        (IpAddr::V4(first), IpAddr::V4(last)) => IpNet::V4(Ipv4Subnets::new(first, last, 0).next()?),
        (IpAddr::V6(first), IpAddr::V6(last)) => IpNet::V6(Ipv6Subnets::new(first, last, 0).next()?),
        _ => return None,
    };
    (widest.broadcast() == last).then_some(widest)
}

impl fmt::Display for Addresses {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.texts().collect::<Vec<_>>().join(", "))
    }
}

/// The IP families that a rule applies to.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Families {
    v4: bool,
    v6: bool,
}

impl Families {
    /// IPv4 and IPv6.
    pub const BOTH: Self = Self { v4: true, v6: true };

    /// The families that are in both.
    #[must_use]
    pub fn intersection(self, other: Self) -> Self {
        Self { v4: self.v4 && other.v4, v6: self.v6 && other.v6 }
    }

    /// The families that are in either.
    #[must_use]
    pub fn union(self, other: Self) -> Self {
        Self { v4: self.v4 || other.v4, v6: self.v6 || other.v6 }
    }

    /// Whether `family` is one of them.
    pub fn contains(self, family: Family) -> bool {
        if family == Family::V4 { self.v4 } else { self.v6 }
    }

    /// Whether all of `other` are among them.
    pub fn covers(self, other: Self) -> bool {
        self.intersection(other) == other
    }

    /// Whether there is none.
    pub fn is_empty(self) -> bool {
        !self.v4 && !self.v6
    }

    /// The families, IPv4 first.
    pub fn iter(self) -> impl Iterator<Item = Family> {
        [Family::V4, Family::V6].into_iter().filter(move |&family| self.contains(family))
    }

    /// Every address of these families.
    pub fn addresses(self) -> Addresses {
        self.iter().map(Addresses::of_family).collect()
    }
}

impl From<Family> for Families {
    fn from(family: Family) -> Self {
        Self { v4: family == Family::V4, v6: family == Family::V6 }
    }
}

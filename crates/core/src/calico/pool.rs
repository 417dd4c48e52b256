//! An IP pool with its defaults, whether an Installation or an IPPool describes it.

use std::borrow::Cow;
use std::fmt;
use std::net::IpAddr;
use std::ops::RangeInclusive;

use crate::calico::defaults::{DEFAULT_NODE_SELECTOR, DEFAULT_POOL_USES, default_block_size};
use crate::calico::document::Document;
use crate::calico::encapsulation::Encapsulation;
use crate::calico::field::Field;
use crate::calico::net::{Cidr, Family};
use crate::text::path::Path;

/// Where a pool is described.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum PoolSource {
    /// In an Installation's `ipPools`.
    Listed,
    /// Nowhere: the operator makes it up for an Installation without `ipPools`.
    Implied,
    /// In an IPPool.
    IpPool,
}

/// An IP pool.
#[derive(Debug, Clone)]
pub struct Pool<'a> {
    /// The Installation or the IPPool.
    pub document: &'a Document,
    /// The item of `ipPools`, the absent `ipPools` of an implied pool, or an IPPool's `spec`.
    pub field: Field<'a>,
    /// Where the pool is described.
    pub source: PoolSource,
    /// The range as written, host bits included, unless it does not parse.
    pub cidr: Option<Cidr>,
    /// The encapsulation, unless the input does not tell or names one that does not exist.
    pub encapsulation: Option<Encapsulation>,
}

impl<'a> Pool<'a> {
    /// What `allowedUses` may list.
    pub const USES: [&'static str; 3] = ["Workload", "Tunnel", "LoadBalancer"];

    /// The pool that an IPPool describes.
    pub fn of_ip_pool(document: &'a Document) -> Self {
        let field = document.spec();
        let (cidr, encapsulation) = (cidr_of(&field), Encapsulation::of_ip_pool(&field));
        Self { document, field, source: PoolSource::IpPool, cidr, encapsulation }
    }

    /// The path of one of the pool's fields. An implied pool has none, and is found at `ipPools`.
    pub fn path(&self, key: &'a str) -> Path {
        if self.source == PoolSource::Implied { self.field.path() } else { self.field.get(key).path() }
    }

    /// The path of the field that sets the encapsulation. Of an IPPool without any, that is `vxlanMode`.
    pub fn encapsulation_path(&self) -> Path {
        self.path(match self.source {
            PoolSource::IpPool if self.encapsulation.is_some_and(Encapsulation::is_ipip) => "ipipMode",
            PoolSource::IpPool => "vxlanMode",
            PoolSource::Listed | PoolSource::Implied => "encapsulation",
        })
    }

    /// The encapsulation, if there is one.
    pub fn tunnel(&self) -> Option<Encapsulation> {
        self.encapsulation.filter(|encapsulation| *encapsulation != Encapsulation::None)
    }

    /// IPv4 or IPv6.
    pub fn family(&self) -> Option<Family> {
        self.cidr.map(Cidr::family)
    }

    /// The prefix length of the blocks that nodes claim.
    pub fn block_size(&self) -> Option<i64> {
        let written = self.field.get("blockSize");
        let means_default = !written.is_present() || (self.source == PoolSource::IpPool && written.as_i64() == Some(0));
        if means_default { self.family().map(default_block_size) } else { written.as_i64() }
    }

    /// Whether traffic that leaves Calico's pools is masqueraded.
    pub fn masquerades(&self) -> bool {
        match self.field.get("natOutgoing") {
            written if self.source == PoolSource::IpPool => written.is_true(),
            written if written.is_present() => !written.is("Disabled"),
            _ => self.family() == Some(Family::V4),
        }
    }

    /// The selector of the nodes that may take addresses.
    pub fn node_selector(&self) -> &'a str {
        self.field.get("nodeSelector").non_empty_str().unwrap_or(DEFAULT_NODE_SELECTOR)
    }

    /// Whether addresses may go to `Workload`, `Tunnel` or `LoadBalancer`.
    pub fn allows(&self, usage: &str) -> bool {
        match self.field.get("allowedUses").as_list() {
            [] => DEFAULT_POOL_USES.contains(&usage),
            uses => uses.iter().any(|listed| listed == usage),
        }
    }

    /// Whether the pool hands out no new addresses.
    pub fn is_disabled(&self) -> bool {
        self.field.get(if self.source == PoolSource::IpPool { "disabled" } else { "disableNewAllocations" }).is_true()
    }

    /// Whether `disableBGPExport` keeps its routes on their nodes.
    pub fn disables_bgp_export(&self) -> bool {
        self.field.get("disableBGPExport").is_true()
    }

    /// Whether the pool is disabled or selects no node. Such a pool may be there only to exempt its range from NAT.
    pub fn is_idle(&self) -> bool {
        self.is_disabled() || self.node_selector().replace([' ', '\t'], "") == "!all()"
    }

    /// Whether the pool allows this use and is not idle.
    pub fn serves(&self, usage: &str) -> bool {
        self.allows(usage) && !self.is_idle()
    }

    /// Whether the pool serves this use without being asked for by name.
    pub fn serves_by_default(&self, usage: &str) -> bool {
        self.serves(usage) && !self.is_manual()
    }

    /// Whether addresses go only to those who ask for this pool by name.
    pub fn is_manual(&self) -> bool {
        self.field.get("assignmentMode").is("Manual")
    }

    /// The name of the IPPool. The operator's default depends on `siblings`, all pools of the same Installation.
    pub fn name(&self, siblings: &[Pool<'_>]) -> Option<Cow<'a, str>> {
        if self.source == PoolSource::IpPool {
            return Some(self.document.name().into());
        }
        if let Some(name) = self.field.get("name").non_empty_str() {
            return Some(name.into());
        }
        let cidr = self.cidr?;
        let is_default = match siblings {
            _ if self.source == PoolSource::Implied => {
                siblings.iter().find(|pool| pool.family() == self.family()).is_some_and(|first| first.cidr == self.cidr)
            }
            [_] => true,
            [first, second] => first.family() != second.family(),
            _ => false,
        };
        Some(match cidr.family() {
            Family::V4 if is_default => "default-ipv4-ippool".into(),
            Family::V6 if is_default => "default-ipv6-ippool".into(),
            _ => name_of_range(cidr).into(),
        })
    }
}

/// "the pool 10.48.0.0/16", for messages.
impl fmt::Display for Pool<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.source == PoolSource::Implied { "the operator's default pool" } else { "the pool" })?;
        self.cidr.map_or(Ok(()), |cidr| write!(f, " {cidr}"))
    }
}

pub(super) fn cidr_of(pool: &Field<'_>) -> Option<Cidr> {
    Cidr::parse(pool.get("cidr").as_str()?).ok()
}

/// The prefix lengths that a pool's blocks may have.
pub(crate) fn block_sizes(family: Family) -> RangeInclusive<i64> {
    match family {
        Family::V4 => 20..=32,
        Family::V6 => 116..=128,
    }
}

/// The name that the operator gives a pool after its range, such as `10.48.0.0-16`.
pub fn name_of_range(cidr: Cidr) -> String {
    let address = match cidr.first() {
        IpAddr::V4(address) => address.to_string(),
        IpAddr::V6(address) => address.segments().map(|segment| format!("{segment:04x}")).join("."),
    };
    format!("{address}-{}", cidr.prefix_len())
}

//! The tunnel of an IP pool, as an Installation and as an IPPool spell it.

use serde_json::Value;
use strum::VariantArray;

use super::field::Field;

/// How packets between pods on different nodes are wrapped.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, strum::Display, strum::IntoStaticStr, VariantArray)]
pub enum Encapsulation {
    /// Not at all.
    #[default]
    None,
    /// In IP.
    #[strum(serialize = "IPIP")]
    Ipip,
    /// In IP, between subnets only.
    #[strum(serialize = "IPIPCrossSubnet")]
    IpipCrossSubnet,
    /// In VXLAN.
    #[strum(serialize = "VXLAN")]
    Vxlan,
    /// In VXLAN, between subnets only.
    #[strum(serialize = "VXLANCrossSubnet")]
    VxlanCrossSubnet,
}

impl Encapsulation {
    /// The value of an Installation pool's `encapsulation`.
    pub fn as_str(self) -> &'static str {
        self.into()
    }

    /// Whether this is IPIP, always or between subnets.
    pub const fn is_ipip(self) -> bool {
        matches!(self, Self::Ipip | Self::IpipCrossSubnet)
    }

    /// Whether this is VXLAN, always or between subnets.
    pub const fn is_vxlan(self) -> bool {
        matches!(self, Self::Vxlan | Self::VxlanCrossSubnet)
    }

    /// The `ipipMode` and `vxlanMode` of an IPPool with this encapsulation.
    pub const fn modes(self) -> (&'static str, &'static str) {
        match self {
            Self::None => ("Never", "Never"),
            Self::Ipip => ("Always", "Never"),
            Self::IpipCrossSubnet => ("CrossSubnet", "Never"),
            Self::Vxlan => ("Never", "Always"),
            Self::VxlanCrossSubnet => ("Never", "CrossSubnet"),
        }
    }

    /// What an item of an Installation's `ipPools` names, if that is an encapsulation.
    pub fn of_item(item: &Value) -> Option<Self> {
        Self::VARIANTS.iter().copied().find(|known| item["encapsulation"] == known.as_str())
    }

    /// What an IPPool's `spec` amounts to, unless a mode is invalid or both are on.
    pub(super) fn of_ip_pool(spec: &Field<'_>) -> Option<Self> {
        let mode = |key| if spec.get(key).is_set() { spec.get(key).as_str() } else { Some("Never") };
        let modes = (mode("ipipMode")?, mode("vxlanMode")?);
        Self::VARIANTS.iter().copied().find(|known| known.modes() == modes)
    }

    /// What two modes amount to where they may be spelled as calico-node's variables allow: in any case, and with a
    /// dash. IPIP wins, and any other text means off.
    pub fn of_modes(ipip: &str, vxlan: &str) -> Self {
        let is = |written: &str, mode: &str| mode != "Never" && written.replace('-', "").eq_ignore_ascii_case(mode);
        Self::VARIANTS
            .iter()
            .copied()
            .find(|known| is(ipip, known.modes().0) || is(vxlan, known.modes().1))
            .unwrap_or_default()
    }
}

//! The pools that pods have addresses from, and which of them need BGP for their routes between the nodes.

use std::fmt;

use crate::calico::encapsulation::Encapsulation;
use crate::calico::lookup::{felix_setting, pools};
use crate::calico::manifest_install::{BACKEND, CalicoNode};
use crate::calico::net::{Cidr, Family};
use crate::calico::operator::Installation;
use crate::calico::pool::Pool;
use crate::calico::project::Project;
use crate::codes::Release;

/// The Installation's field that says who programs the routes.
pub(crate) const ROUTING_MODE: &str = "calicoNetwork.clusterRoutingMode";

/// A pool whose blocks the nodes advertise.
#[derive(Debug, Clone)]
pub struct PodPool<'a> {
    /// `None` stands for whatever pool the cluster has, where the objects show none.
    pub pool: Option<Pool<'a>>,
    /// The family of its addresses.
    pub family: Family,
    /// False where Felix programs its routes, or Calico does not route pods at all.
    pub needs_bgp: bool,
}

impl<'a> PodPool<'a> {
    /// The pools that hand out addresses to pods.
    pub(crate) fn all(project: &'a Project) -> Vec<Self> {
        let routes = FelixRoutes::of(project);
        let installation = Installation::in_force(project);
        let is_routed = installation.is_none_or(|installation| installation.has_calico_cni());
        let needs_bgp = |family, encapsulation: Option<Encapsulation>| {
            let wireguard = if family == Family::V4 { "wireguardEnabled" } else { "wireguardEnabledV6" };
            is_routed
                && !encapsulation.is_some_and(|encapsulation| routes.cover(encapsulation))
                && !felix_setting(project, wireguard).is_some_and(|field| field.is_true())
        };
        let known = |pool: Pool<'a>| {
            let family = pool.family().filter(|_| pool.serves("Workload"))?;
            Some(Self { family, needs_bgp: needs_bgp(family, pool.encapsulation), pool: Some(pool) })
        };
        let mut found: Vec<Self> = pools(project).into_iter().filter_map(known).collect();
        if found.is_empty() {
            found.push(Self {
                pool: None,
                family: Family::V4,
                needs_bgp: runs_bird(project) && needs_bgp(Family::V4, None),
            });
        }
        found
    }

    /// Its range, if that is known.
    pub fn cidr(&self) -> Option<Cidr> {
        self.pool.as_ref()?.cidr.map(Cidr::masked)
    }

    /// Whether `disableBGPExport` keeps its routes on their nodes.
    pub fn is_withheld(&self) -> bool {
        self.pool.as_ref().is_some_and(Pool::disables_bgp_export)
    }
}

/// "the pool 10.48.0.0/16", for messages.
impl fmt::Display for PodPool<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.pool {
            Some(pool) => pool.fmt(f),
            None => f.write_str("the pods' pool"),
        }
    }
}

/// False if the Installation, or else the plain manifest's calico-node, leaves BIRD off.
pub(super) fn runs_bird(project: &Project) -> bool {
    if let Some(installation) = Installation::in_force(project) {
        return installation.bgp() != "Disabled";
    }
    let is_off = |node: &CalicoNode<'_>| matches!(node.text(BACKEND), Some("vxlan" | "none"));
    let daemons = CalicoNode::all(&project.documents);
    daemons.is_empty() || !daemons.iter().all(is_off)
}

/// The pools whose routes between the nodes Felix programs, besides those with VXLAN. The others need BGP.
pub(crate) struct FelixRoutes {
    ipip: bool,
    unencapsulated: bool,
}

impl FelixRoutes {
    pub(crate) fn of(project: &Project) -> Self {
        let imposed = Installation::in_force(project).and_then(|installation| imposed_routes(&installation));
        let written = felix_setting(project, "programClusterRoutes").and_then(|field| field.as_str());
        let default = if project.release() >= Release::V3_33 { "EnabledIPIPOnly" } else { "Disabled" };
        let setting = imposed.or(written).unwrap_or(default);
        Self {
            ipip: matches!(setting, "Enabled" | "EnabledIPIPOnly"),
            unencapsulated: matches!(setting, "Enabled" | "EnabledNoEncapOnly"),
        }
    }

    pub(crate) fn cover(&self, encapsulation: Encapsulation) -> bool {
        match encapsulation {
            Encapsulation::None => self.unencapsulated,
            Encapsulation::Ipip | Encapsulation::IpipCrossSubnet => self.ipip,
            Encapsulation::Vxlan | Encapsulation::VxlanCrossSubnet => true,
        }
    }
}

/// The `programClusterRoutes` that the operator gives Felix. It leaves the field alone unless a mode is written.
pub(crate) fn imposed_routes(installation: &Installation<'_>) -> Option<&'static str> {
    match installation.text_or(ROUTING_MODE, || "") {
        "Felix" => Some("Enabled"),
        "FelixIPIPOnly" => Some("EnabledIPIPOnly"),
        "BIRD" => Some("Disabled"),
        _ => None,
    }
}

//! An Installation's settings as the operator sees them after defaulting.

use std::cell::OnceCell;

use ipnet::IpNet;

use crate::calico::document::{Document, Provenance};
use crate::calico::encapsulation::Encapsulation;
use crate::calico::field::Field;
use crate::calico::kind::Kind;
use crate::calico::net::{Cidr, Family};
use crate::calico::pool::{Pool, PoolSource, cidr_of};
use crate::calico::project::Project;
use crate::codes::{Release, Version};

/// The providers that have a CNI plugin of their own, each with the `cni.type` of that.
pub(crate) const CLOUD_CNIS: [(&str, &str); 3] = [("AKS", "AzureVNET"), ("EKS", "AmazonVPC"), ("GKE", "GKE")];

/// The `cni.type` that the operator assumes for a `kubernetesProvider`.
pub(crate) fn default_cni(provider: &str) -> &'static str {
    CLOUD_CNIS.iter().find(|(cloud, _)| *cloud == provider).map_or("Calico", |(_, cni)| cni)
}

/// An Installation on a fresh cluster whose provider is the one that it names.
///
/// The Installation named `overlay` is laid over another and gets no defaults: what it does not set reads as an empty
/// text, which no rule objects to.
#[derive(Debug, Clone, Copy)]
pub struct Installation<'a> {
    /// The Installation as it was written.
    pub document: &'a Document,
    /// The Calico version that the operator installs.
    pub version: Version,
    overlay: Option<&'a Document>,
    pod_cidrs: &'a [IpNet],
    finds_pools: bool,
}

impl<'a> Installation<'a> {
    /// `document` on a cluster that has no pools yet and declares the ranges `pod_cidrs`.
    pub fn new(document: &'a Document, version: Version, pod_cidrs: &'a [IpNet]) -> Self {
        Self { document, version, overlay: None, pod_cidrs, finds_pools: false }
    }

    /// Every Installation that someone wrote, each by itself. The project's IPPools count as the cluster's.
    pub fn all(project: &'a Project) -> impl Iterator<Item = Self> {
        let version = project.settings.version_or_newest();
        let has_pools = OnceCell::new();
        let written = project.of_kind(Kind::Installation).filter(|document| document.provenance != Provenance::Implied);
        written.map(move |document| Self {
            finds_pools: *has_pools.get_or_init(|| project.of_kind(Kind::IPPool).next().is_some()),
            ..Self::new(document, version, &project.settings.cluster.pod_cidrs)
        })
    }

    /// The Installation that the operator acts on: the one named `default`, under the one named `overlay`.
    pub fn in_force(project: &'a Project) -> Option<Self> {
        let named = |name| Self::all(project).find(|installation| installation.document.name() == name);
        let default = named("default")?;
        Some(Self { overlay: named("overlay").map(|overlay| overlay.document), ..default })
    }

    /// The release that the operator installs.
    pub fn release(&self) -> Release {
        self.version.release()
    }

    /// Whether this is the Installation named `overlay`.
    pub fn is_overlay(&self) -> bool {
        self.document.name() == "overlay"
    }

    /// A field of the document's `spec`, such as `cni.type`.
    pub fn field(&self, keys: &'a str) -> Field<'a> {
        self.document.spec().dig(keys)
    }

    /// A field of `spec`, from the overlay if that sets it, and the document that it is in.
    pub fn overlaid(&self, keys: &'a str) -> (&'a Document, Field<'a>) {
        let in_overlay = self.overlay.map(|overlay| (overlay, overlay.spec().dig(keys)));
        in_overlay.filter(|(_, field)| field.is_set()).unwrap_or_else(|| (self.document, self.field(keys)))
    }

    /// The text of a field of `spec`, or else `default`.
    pub fn text_or(&self, keys: &'a str, default: impl FnOnce() -> &'a str) -> &'a str {
        match self.overlaid(keys).1 {
            field if field.is_set() => field.as_str().unwrap_or_default(),
            _ if self.is_overlay() => "",
            _ => default(),
        }
    }

    /// `kubernetesProvider`; empty for none.
    pub fn provider(&self) -> &'a str {
        self.text_or("kubernetesProvider", || "")
    }

    /// Whether the variant is Calico Enterprise, under either of its names.
    pub fn is_enterprise(&self) -> bool {
        matches!(self.text_or("variant", || "Calico"), "CalicoEnterprise" | "TigeraSecureEnterprise")
    }

    /// `cni.type`.
    pub fn cni(&self) -> &'a str {
        self.text_or("cni.type", || default_cni(self.provider()))
    }

    /// Whether Calico's own CNI plugin connects the pods.
    pub fn has_calico_cni(&self) -> bool {
        self.cni() == "Calico"
    }

    /// Whether a cloud's CNI plugin connects the pods, and Calico only enforces policy.
    pub fn has_cloud_cni(&self) -> bool {
        CLOUD_CNIS.iter().any(|(_, cni)| *cni == self.cni())
    }

    /// `cni.ipam.type`.
    pub fn ipam(&self) -> &'a str {
        self.text_or("cni.ipam.type", || match self.cni() {
            "GKE" => "HostLocal",
            cni => cni,
        })
    }

    /// Whether Calico both connects the pods and gives them their addresses, so that it must route its pools.
    pub fn routes_pools(&self) -> bool {
        self.has_calico_cni() && self.ipam() == "Calico"
    }

    /// `calicoNetwork.linuxDataplane`.
    pub fn dataplane(&self) -> &'a str {
        self.text_or("calicoNetwork.linuxDataplane", || "Iptables")
    }

    /// Whether the dataplane is BPF, unless an overlay leaves that open or the dataplane does not exist.
    pub fn has_bpf(&self) -> Option<bool> {
        match self.dataplane() {
            "BPF" => Some(true),
            "Iptables" | "Nftables" | "VPP" => Some(false),
            _ => None,
        }
    }

    /// `calicoNetwork.windowsDataplane`.
    pub fn windows_dataplane(&self) -> &'a str {
        self.text_or("calicoNetwork.windowsDataplane", || "Disabled")
    }

    /// `calicoNetwork.bgp`.
    pub fn bgp(&self) -> &'a str {
        self.text_or("calicoNetwork.bgp", || match self.cni() {
            "Calico" if self.provider() != "EKS" => "Enabled",
            "Calico" | "AzureVNET" | "AmazonVPC" | "GKE" => "Disabled",
            _ => "",
        })
    }

    /// Whether the operator holds that a pool with this encapsulation needs BGP for its routes.
    pub fn routes_with_bgp(&self, encapsulation: Encapsulation) -> bool {
        let default = || if self.release() >= Release::V3_33 { "FelixIPIPOnly" } else { "BIRD" };
        match self.text_or("calicoNetwork.clusterRoutingMode", default) {
            "BIRD" => !encapsulation.is_vxlan(),
            "FelixIPIPOnly" => encapsulation == Encapsulation::None,
            _ => false,
        }
    }

    /// The pools that the operator creates: those listed, or else its default ones.
    pub fn pools(&self) -> Vec<Pool<'a>> {
        let list = self.field("calicoNetwork.ipPools");
        if list.is_present() {
            return list.items().map(|item| self.listed_pool(item)).collect();
        }
        let (document, source) = (self.document, PoolSource::Implied);
        let implied =
            |(cidr, encapsulation)| Pool { document, field: list.clone(), source, cidr: Some(cidr), encapsulation };
        self.default_ranges().into_iter().map(implied).collect()
    }

    fn listed_pool(&self, field: Field<'a>) -> Pool<'a> {
        let cidr = cidr_of(&field);
        let encapsulation = match field.value() {
            Some(item) if field.get("encapsulation").is_present() => Encapsulation::of_item(item),
            _ => cidr.and_then(|cidr| self.default_encapsulation(cidr.family())),
        };
        Pool { document: self.document, field, source: PoolSource::Listed, cidr, encapsulation }
    }

    /// Whether the pools are the operator's choice, because none are listed.
    pub fn leaves_pools_open(&self) -> bool {
        !self.field("calicoNetwork.ipPools").is_present()
    }

    /// The encapsulation of a listed pool that names none.
    fn default_encapsulation(&self, family: Family) -> Option<Encapsulation> {
        match family {
            _ if self.is_overlay() => None,
            Family::V4 if self.has_calico_cni() => Some(Encapsulation::Ipip),
            Family::V4 if !self.has_cloud_cni() => None,
            _ => Some(Encapsulation::None),
        }
    }

    fn default_ranges(&self) -> Vec<(Cidr, Option<Encapsulation>)> {
        if self.finds_pools || self.is_overlay() {
            return Vec::new();
        }
        let defaulted = |cidr: Cidr| (cidr, self.default_encapsulation(cidr.family()));
        if self.has_calico_cni() && !self.pod_cidrs.is_empty() {
            return self.pod_cidrs.iter().map(|&range| defaulted(range.into())).collect();
        }
        let range = match self.provider() {
            _ if self.ipam() != "Calico" => None,
            "EKS" => Cidr::parse("172.16.0.0/16").ok().map(|cidr| (cidr, Some(Encapsulation::Vxlan))),
            _ => Cidr::parse("192.168.0.0/16").ok().map(defaulted),
        };
        range.into_iter().collect()
    }
}

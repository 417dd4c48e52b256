//! The Calico kinds that calicogen renders and checks: one row for each.

use std::fmt;

use super::kind_row::{ApplyStage, Class, Row, Scope, SectionKey};

/// The `apiVersion` of the operator's kinds.
pub const OPERATOR_API: &str = "operator.tigera.io/v1";
/// The `apiVersion` under which users write Calico's own kinds.
pub const CALICO_API: &str = "projectcalico.org/v3";
/// The `apiVersion` under which Calico stores its kinds, unless native v3 CRDs are installed.
pub const STORAGE_API: &str = "crd.projectcalico.org/v1";

/// Every `apiVersion` that a kind of Calico's may have.
pub(crate) const API_VERSIONS: [&str; 3] = [CALICO_API, OPERATOR_API, STORAGE_API];

/// What an `apiVersion` has before its `/`, or all of it if there is none.
pub(crate) fn api_group(api_version: &str) -> &str {
    api_version.split('/').next().unwrap_or_default()
}

/// The kinds that have another name in [`STORAGE_API`], each with that name.
pub const RENAMED_IN_STORAGE: [(Kind, &str); 1] = [(Kind::IPAMConfiguration, "IPAMConfig")];

macro_rules! kinds {
    ($($kind:ident $row:tt)*) => {
        /// A kind that has a schema and checks. Kinds order as they are rendered.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Kind {
            $(#[doc = concat!("The kind `", stringify!($kind), "`.")] $kind,)*
        }

        impl Kind {
            /// Every kind.
            pub const ALL: &[Self] = &[$(Self::$kind),*];

            /// The name in a manifest's `kind`.
            pub const fn name(self) -> &'static str {
                match self { $(Self::$kind => stringify!($kind),)* }
            }

            /// The kind of that name, whatever its API group.
            pub fn from_name(name: &str) -> Option<Self> {
                match name {
                    $(stringify!($kind) => Some(Self::$kind),)*
                    _ => None,
                }
            }

            /// What the table says of the kind.
            pub const fn row(self) -> &'static Row {
                use {ApplyStage as Stage, Scope::*, SectionKey::*};
                match self { $(Self::$kind => &Row $row,)* }
            }
        }
    };
}

const POLICY_SELECTORS: &[&str] = &["selector", "serviceAccountSelector"];
const GLOBAL_POLICY_SELECTORS: &[&str] = &["selector", "serviceAccountSelector", "namespaceSelector"];
const POLICY_SETS: &[&str] = &["types", "performanceHints", "nets", "notNets", "names"];

kinds! {
    Installation {
        class: Class::Component, scope: Cluster, plural: "installations", suffix: "installation",
        section: Single("installation"), stage: Stage::Installation, affects_verdicts: true, selectors: &[], sets: &[],
    }
    APIServer {
        class: Class::Component, scope: Cluster, plural: "apiservers", suffix: "apiserver",
        section: Single("api_server"), stage: Stage::Installation, affects_verdicts: false, selectors: &[], sets: &[],
    }
    ImageSet {
        class: Class::ImageSet, scope: Cluster, plural: "imagesets", suffix: "imageset",
        section: Single("imageset"), stage: Stage::ImageSet, affects_verdicts: false, selectors: &[], sets: &[],
    }
    Goldmane {
        class: Class::Component, scope: Cluster, plural: "goldmanes", suffix: "goldmane",
        section: Single("goldmane"), stage: Stage::Installation, affects_verdicts: false, selectors: &[], sets: &[],
    }
    Whisker {
        class: Class::Component, scope: Cluster, plural: "whiskers", suffix: "whisker",
        section: Single("whisker"), stage: Stage::Whisker, affects_verdicts: false, selectors: &[], sets: &[],
    }
    GatewayAPI {
        class: Class::Component, scope: Cluster, plural: "gatewayapis", suffix: "gatewayapi",
        section: Single("gateway_api"), stage: Stage::Configuration, affects_verdicts: false, selectors: &[], sets: &[],
    }
    Istio {
        class: Class::Component, scope: Cluster, plural: "istios", suffix: "istio",
        section: Single("istio"), stage: Stage::Configuration, affects_verdicts: false, selectors: &[], sets: &[],
    }
    ManagementClusterConnection {
        class: Class::Component, scope: Cluster, plural: "managementclusterconnections",
        suffix: "managementclusterconnection",
        section: NoSection, stage: Stage::Configuration, affects_verdicts: false, selectors: &[], sets: &[],
    }
    NetworkPolicy {
        class: Class::Policy, scope: Namespaced, plural: "networkpolicies", suffix: "np",
        section: Named("network_policies"), stage: Stage::AllowingPolicies, affects_verdicts: true,
        selectors: POLICY_SELECTORS, sets: POLICY_SETS,
    }
    GlobalNetworkPolicy {
        class: Class::Policy, scope: Cluster, plural: "globalnetworkpolicies", suffix: "gnp",
        section: Named("global_network_policies"), stage: Stage::AllowingPolicies, affects_verdicts: true,
        selectors: GLOBAL_POLICY_SELECTORS, sets: POLICY_SETS,
    }
    NetworkSet {
        class: Class::NetworkSet, scope: Namespaced, plural: "networksets", suffix: "netset",
        section: Named("network_sets"), stage: Stage::Configuration, affects_verdicts: true,
        selectors: &[], sets: &["nets"],
    }
    GlobalNetworkSet {
        class: Class::NetworkSet, scope: Cluster, plural: "globalnetworksets", suffix: "gnetset",
        section: Named("global_network_sets"), stage: Stage::Configuration, affects_verdicts: true,
        selectors: &[], sets: &["nets"],
    }
    IPPool {
        class: Class::Other, scope: Cluster, plural: "ippools", suffix: "ippool",
        section: Named("ip_pools"), stage: Stage::Pools, affects_verdicts: true,
        selectors: &["nodeSelector", "namespaceSelector"], sets: &["allowedUses"],
    }
    BGPPeer {
        class: Class::Other, scope: Cluster, plural: "bgppeers", suffix: "bgppeer",
        section: Named("bgp_peers"), stage: Stage::Peers, affects_verdicts: false,
        selectors: &["nodeSelector", "peerSelector", "localWorkloadSelector"], sets: &[],
    }
    BGPConfiguration {
        class: Class::Configuration, scope: Cluster, plural: "bgpconfigurations", suffix: "bgpconfig",
        section: Named("bgp_configurations"), stage: Stage::Configuration, affects_verdicts: false,
        selectors: &[], sets: &["ignoredInterfaces"],
    }
    Tier {
        class: Class::Other, scope: Cluster, plural: "tiers", suffix: "tier",
        section: Named("tiers"), stage: Stage::Configuration, affects_verdicts: true, selectors: &[], sets: &[],
    }
    // The CRD also declares `profiles` a set, but Felix goes through them in order.
    HostEndpoint {
        class: Class::Other, scope: Cluster, plural: "hostendpoints", suffix: "hep",
        section: Named("host_endpoints"), stage: Stage::HostEndpoints, affects_verdicts: true,
        selectors: &[], sets: &["expectedIPs"],
    }
    BGPFilter {
        class: Class::Other, scope: Cluster, plural: "bgpfilters", suffix: "bgpfilter",
        section: Named("bgp_filters"), stage: Stage::Filters, affects_verdicts: false, selectors: &[], sets: &[],
    }
    FelixConfiguration {
        class: Class::Configuration, scope: Cluster, plural: "felixconfigurations", suffix: "felixconfig",
        section: Named("felix_configurations"), stage: Stage::Configuration, affects_verdicts: true,
        selectors: &["nodeSelector"], sets: &[],
    }
    IPReservation {
        class: Class::Other, scope: Cluster, plural: "ipreservations", suffix: "ipreservation",
        section: Named("ip_reservations"), stage: Stage::Reservations, affects_verdicts: false,
        selectors: &[], sets: &["reservedCIDRs"],
    }
    KubeControllersConfiguration {
        class: Class::Configuration, scope: Cluster, plural: "kubecontrollersconfigurations",
        suffix: "kubecontrollersconfiguration",
        section: Single("kube_controllers"), stage: Stage::HostEndpoints, affects_verdicts: true,
        selectors: &[], sets: &["interfaceCIDRs"],
    }
    IPAMConfiguration {
        class: Class::Configuration, scope: Cluster, plural: "ipamconfigurations", suffix: "ipamconfiguration",
        section: Single("ipam"), stage: Stage::Configuration, affects_verdicts: false, selectors: &[], sets: &[],
    }
    CalicoNodeStatus {
        class: Class::Other, scope: Cluster, plural: "caliconodestatuses", suffix: "caliconodestatus",
        section: NoSection, stage: Stage::Configuration, affects_verdicts: false, selectors: &[], sets: &["classes"],
    }
    StagedNetworkPolicy {
        class: Class::StagedPolicy, scope: Namespaced, plural: "stagednetworkpolicies", suffix: "np",
        section: NoSection, stage: Stage::AllowingPolicies, affects_verdicts: true,
        selectors: POLICY_SELECTORS, sets: POLICY_SETS,
    }
    StagedGlobalNetworkPolicy {
        class: Class::StagedPolicy, scope: Cluster, plural: "stagedglobalnetworkpolicies", suffix: "gnp",
        section: NoSection, stage: Stage::AllowingPolicies, affects_verdicts: true,
        selectors: GLOBAL_POLICY_SELECTORS, sets: POLICY_SETS,
    }
    StagedKubernetesNetworkPolicy {
        class: Class::StagedKubernetesPolicy, scope: Namespaced, plural: "stagedkubernetesnetworkpolicies", suffix: "knp",
        section: NoSection, stage: Stage::AllowingPolicies, affects_verdicts: true,
        selectors: &[], sets: &["policyTypes"],
    }
}

/// The kinds for which a test holds, as a constant.
macro_rules! kinds_where {
    (|$kind:ident| $test:expr) => {{
        const FOUND: &([Kind; Kind::ALL.len()], usize) = &{
            let (mut found, mut count, mut index) = ([Kind::Installation; Kind::ALL.len()], 0, 0);
            while index < Kind::ALL.len() {
                let $kind = Kind::ALL[index];
                if $test {
                    found[count] = $kind;
                    count += 1;
                }
                index += 1;
            }
            (found, count)
        };
        FOUND.0.split_at(FOUND.1).0
    }};
}

impl Kind {
    /// The kinds of projectcalico.org.
    pub const OF_CALICO: &[Self] = kinds_where!(|kind| !kind.is_operator());
    /// The kinds that each make the operator deploy something.
    pub const COMPONENTS: &[Self] = kinds_where!(|kind| matches!(kind.row().class, Class::Component));
    /// The kinds whose `spec` is a Calico policy, enforced or staged.
    pub const POLICIES: &[Self] = kinds_where!(|kind| kind.is_policy());
    /// The [`Kind::POLICIES`] that have no namespace.
    pub const GLOBAL_POLICIES: &[Self] = kinds_where!(|kind| kind.is_policy() && !kind.is_namespaced());
    /// The policies that Calico only previews.
    pub const STAGED_POLICIES: &[Self] = kinds_where!(|kind| kind.is_staged());
    /// The kinds to read from a cluster for verdicts. Its IPPools show all that its Installation would.
    pub const READ_FOR_VERDICTS: &[Self] = kinds_where!(|kind| kind.row().affects_verdicts && !kind.is_operator());
    /// The kinds that have a section of their own in an inventory.
    pub const WITH_SECTION: &[Self] = kinds_where!(|kind| !matches!(kind.row().section, SectionKey::NoSection));

    /// The kind that a manifest with this `apiVersion` and `kind` has. Kubernetes' own NetworkPolicy has none.
    pub fn of(api_version: &str, name: &str) -> Option<Self> {
        let renamed = RENAMED_IN_STORAGE.iter().find(|(_, stored)| api_version == STORAGE_API && *stored == name);
        Self::from_name(name)
            .or(renamed.map(|&(kind, _)| kind))
            .filter(|kind| api_version == kind.api_version() || (api_version == STORAGE_API && !kind.is_operator()))
    }

    /// The resource's name in API paths.
    pub const fn plural(self) -> &'static str {
        self.row().plural
    }

    /// What ends an output key of this kind.
    pub const fn suffix(self) -> &'static str {
        self.row().suffix
    }

    /// Whether the kind configures the Tigera operator.
    pub const fn is_operator(self) -> bool {
        matches!(self.row().class, Class::Component | Class::ImageSet)
    }

    /// The `apiVersion` that the kind is rendered with.
    pub const fn api_version(self) -> &'static str {
        if self.is_operator() { OPERATOR_API } else { CALICO_API }
    }

    /// Whether objects of the kind live in a namespace.
    pub const fn is_namespaced(self) -> bool {
        matches!(self.row().scope, Scope::Namespaced)
    }

    /// Whether the kind's section of an inventory describes one resource, and not one for each name.
    pub const fn has_single_section(self) -> bool {
        matches!(self.row().section, SectionKey::Single(_))
    }

    /// Whether the kind's `spec` is a Calico policy, enforced or staged.
    pub const fn is_policy(self) -> bool {
        matches!(self.row().class, Class::Policy | Class::StagedPolicy)
    }

    /// Whether the kind is a policy that Calico only previews.
    pub const fn is_staged(self) -> bool {
        matches!(self.row().class, Class::StagedPolicy | Class::StagedKubernetesPolicy)
    }

    /// The staged kind of an enforced Calico policy, and the reverse.
    pub const fn twin(self) -> Option<Self> {
        match (self.row().class, self.row().scope) {
            (Class::Policy, Scope::Namespaced) => Some(Self::StagedNetworkPolicy),
            (Class::Policy, Scope::Cluster) => Some(Self::StagedGlobalNetworkPolicy),
            (Class::StagedPolicy, Scope::Namespaced) => Some(Self::NetworkPolicy),
            (Class::StagedPolicy, Scope::Cluster) => Some(Self::GlobalNetworkPolicy),
            _ => None,
        }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

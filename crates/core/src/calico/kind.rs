//! The Calico kinds that calicogen renders and checks.

use std::fmt;

/// The `apiVersion` of the operator's kinds.
pub const OPERATOR_API: &str = "operator.tigera.io/v1";
/// The `apiVersion` under which users write Calico's own kinds.
pub const CALICO_API: &str = "projectcalico.org/v3";
/// The `apiVersion` under which Calico stores its kinds, unless native v3 CRDs are installed.
pub const STORAGE_API: &str = "crd.projectcalico.org/v1";

macro_rules! kinds {
    ($($kind:ident => $plural:literal, $suffix:literal;)*) => {
        /// A kind that has a schema and rules. Kinds order as they are rendered.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Kind {
            $(#[doc = concat!("`", stringify!($kind), "`")] $kind,)*
        }

        impl Kind {
            /// Every kind.
            pub const ALL: &[Self] = &[$(Self::$kind),*];

            /// The name in a manifest's `kind`.
            pub const fn name(self) -> &'static str {
                match self { $(Self::$kind => stringify!($kind),)* }
            }

            /// The resource's name in API paths.
            pub const fn plural(self) -> &'static str {
                match self { $(Self::$kind => $plural,)* }
            }

            /// What ends an output key of this kind.
            pub const fn suffix(self) -> &'static str {
                match self { $(Self::$kind => $suffix,)* }
            }

            /// The kind of that name, whatever its API group.
            pub fn from_name(name: &str) -> Option<Self> {
                match name {
                    $(stringify!($kind) => Some(Self::$kind),)*
                    _ => None,
                }
            }
        }
    };
}

kinds! {
    Installation => "installations", "installation";
    APIServer => "apiservers", "apiserver";
    ImageSet => "imagesets", "imageset";
    Goldmane => "goldmanes", "goldmane";
    Whisker => "whiskers", "whisker";
    NetworkPolicy => "networkpolicies", "np";
    GlobalNetworkPolicy => "globalnetworkpolicies", "gnp";
    NetworkSet => "networksets", "netset";
    GlobalNetworkSet => "globalnetworksets", "gnetset";
    IPPool => "ippools", "ippool";
    BGPPeer => "bgppeers", "bgppeer";
    BGPConfiguration => "bgpconfigurations", "bgpconfig";
    Tier => "tiers", "tier";
    HostEndpoint => "hostendpoints", "hep";
    BGPFilter => "bgpfilters", "bgpfilter";
    FelixConfiguration => "felixconfigurations", "felixconfig";
    IPReservation => "ipreservations", "ipreservation";
    StagedNetworkPolicy => "stagednetworkpolicies", "np";
    StagedGlobalNetworkPolicy => "stagedglobalnetworkpolicies", "gnp";
    StagedKubernetesNetworkPolicy => "stagedkubernetesnetworkpolicies", "knp";
}

impl Kind {
    /// The kinds whose `spec` is a Calico policy, enforced or staged.
    pub const POLICIES: &[Self] =
        &[Self::NetworkPolicy, Self::GlobalNetworkPolicy, Self::StagedNetworkPolicy, Self::StagedGlobalNetworkPolicy];

    /// The kind that a manifest with this `apiVersion` and `kind` has. Kubernetes' own NetworkPolicy has none.
    pub fn of(api_version: &str, name: &str) -> Option<Self> {
        Self::from_name(name)
            .filter(|kind| api_version == kind.api_version() || (api_version == STORAGE_API && !kind.is_operator()))
    }

    /// Whether the kind configures the Tigera operator.
    pub const fn is_operator(self) -> bool {
        matches!(self, Self::Installation | Self::APIServer | Self::ImageSet | Self::Goldmane | Self::Whisker)
    }

    /// The `apiVersion` that the kind is rendered with.
    pub const fn api_version(self) -> &'static str {
        if self.is_operator() { OPERATOR_API } else { CALICO_API }
    }

    /// Whether objects of the kind live in a namespace.
    pub const fn is_namespaced(self) -> bool {
        matches!(
            self,
            Self::NetworkPolicy | Self::NetworkSet | Self::StagedNetworkPolicy | Self::StagedKubernetesNetworkPolicy
        )
    }

    /// Whether the kind is a policy that Calico only previews.
    pub const fn is_staged(self) -> bool {
        matches!(
            self,
            Self::StagedNetworkPolicy | Self::StagedGlobalNetworkPolicy | Self::StagedKubernetesNetworkPolicy
        )
    }

    /// The staged kind of an enforced Calico policy, and the reverse.
    pub const fn twin(self) -> Option<Self> {
        match self {
            Self::NetworkPolicy => Some(Self::StagedNetworkPolicy),
            Self::StagedNetworkPolicy => Some(Self::NetworkPolicy),
            Self::GlobalNetworkPolicy => Some(Self::StagedGlobalNetworkPolicy),
            Self::StagedGlobalNetworkPolicy => Some(Self::GlobalNetworkPolicy),
            _ => None,
        }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

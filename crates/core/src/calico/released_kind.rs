//! The kinds of version 0.1.0, as the crate `calicogen` shows them.
//!
//! That enum is exhaustive, so it can never get a new variant. calicogen itself uses [`super::kind::Kind`], which can.

use std::fmt;

use super::kind;

macro_rules! released_kinds {
    ($($kind:ident)*) => {
        /// A kind that calicogen 0.1.0 renders and checks. Kinds order as they are rendered.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Kind {
            $(#[doc = concat!("The kind `", stringify!($kind), "`.")] $kind,)*
        }

        impl Kind {
            /// Every variant.
            pub const ALL: &[Self] = &[$(Self::$kind),*];

            const fn current(self) -> kind::Kind {
                match self { $(Self::$kind => kind::Kind::$kind,)* }
            }

            pub(super) const fn of_current(kind: Option<kind::Kind>) -> Option<Self> {
                match kind {
                    $(Some(kind::Kind::$kind) => Some(Self::$kind),)*
                    _ => None,
                }
            }
        }
    };
}

released_kinds! {
    Installation APIServer ImageSet Goldmane Whisker NetworkPolicy GlobalNetworkPolicy NetworkSet GlobalNetworkSet IPPool
    BGPPeer BGPConfiguration Tier HostEndpoint BGPFilter FelixConfiguration IPReservation StagedNetworkPolicy
    StagedGlobalNetworkPolicy StagedKubernetesNetworkPolicy
}

macro_rules! delegate {
    ($($(#[$doc:meta])* $method:ident -> $type:ty;)*) => {
        $($(#[$doc])* pub const fn $method(self) -> $type { self.current().$method() })*
    };
}

impl Kind {
    /// The kinds whose `spec` is a Calico policy, enforced or staged.
    pub const POLICIES: &[Self] =
        &[Self::NetworkPolicy, Self::GlobalNetworkPolicy, Self::StagedNetworkPolicy, Self::StagedGlobalNetworkPolicy];

    delegate! {
        /// The name in a manifest's `kind`.
        name -> &'static str;
        /// The resource's name in API paths.
        plural -> &'static str;
        /// What ends an output key of this kind.
        suffix -> &'static str;
        /// The `apiVersion` that the kind is rendered with.
        api_version -> &'static str;
        /// Whether the kind configures the Tigera operator.
        is_operator -> bool;
        /// Whether objects of the kind live in a namespace.
        is_namespaced -> bool;
        /// Whether the kind is a policy that Calico only previews.
        is_staged -> bool;
    }

    /// The kind of that name, whatever its API group.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::of_current(kind::Kind::from_name(name))
    }

    /// The kind that a manifest with this `apiVersion` and `kind` has. Kubernetes' own NetworkPolicy has none.
    pub fn of(api_version: &str, name: &str) -> Option<Self> {
        Self::of_current(kind::Kind::of(api_version, name))
    }

    /// The staged kind of an enforced Calico policy, and the reverse.
    pub const fn twin(self) -> Option<Self> {
        Self::of_current(self.current().twin())
    }
}

impl From<Kind> for kind::Kind {
    fn from(kind: Kind) -> Self {
        kind.current()
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

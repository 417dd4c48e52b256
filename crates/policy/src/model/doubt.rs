//! Why a verdict can be undecided.

use serde::Serialize;

/// What the input would have to show for a verdict to be certain.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
pub enum Doubt {
    /// The rule matches HTTP requests.
    #[strum(to_string = "it depends on the HTTP request, which only a proxy sees")]
    Http,
    /// The rule names a Service whose backends are not in the input.
    #[strum(to_string = "it depends on a Service whose backends are not in the input")]
    Service,
    /// The rule matches addresses, and the input lacks that of a pod, a node or a tunnel.
    #[strum(to_string = "it depends on the address of a pod or node, which is not in the input")]
    Address,
    /// The rule matches source ports.
    #[strum(to_string = "it depends on the source port")]
    SourcePort,
    /// The rule could not be read, the policy leaves open which directions it governs, or the way is not modelled.
    #[strum(to_string = "the rule has a field that cannot be evaluated")]
    Unreadable,
    /// The tier is not defined in the input.
    #[strum(to_string = "the tier's order and default action are not in the input")]
    Tier,
    /// A host endpoint lists a profile that is not in the input.
    #[strum(to_string = "the host's profile is not in the input")]
    Profile,
}

impl Doubt {
    /// What to add to the input; `None` if that depends on the case, or nothing would help.
    pub(crate) fn remedy(self) -> Option<&'static str> {
        match self {
            Self::Service => Some("add the Service with the workloads that it selects, or its EndpointSlices"),
            Self::SourcePort => Some("give the source port, unless a node masquerades the connection"),
            Self::Tier => Some("add the Tier"),
            Self::Address | Self::Http | Self::Unreadable | Self::Profile => None,
        }
    }
}

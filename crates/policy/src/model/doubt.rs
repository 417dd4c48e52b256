//! Why a verdict can be undecided.

use std::fmt;

use serde::Serialize;

/// What the input would have to show for a verdict to be certain.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Doubt {
    /// The rule matches HTTP requests.
    Http,
    /// The rule names a Service whose EndpointSlices are not in the input.
    Service,
    /// The rule matches addresses, and the workload has none yet.
    Address,
    /// The rule matches source ports.
    SourcePort,
    /// The rule could not be read.
    Unreadable,
    /// The tier is not defined in the input.
    Tier,
    /// A host endpoint lists a profile that is not in the input.
    Profile,
}

impl fmt::Display for Doubt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Http => "it depends on the HTTP request, which only a proxy sees",
            Self::Service => "it depends on a Service whose EndpointSlices are not in the input",
            Self::Address => "it depends on a pod's address, which is not in the input",
            Self::SourcePort => "it depends on the source port",
            Self::Unreadable => "the rule has a field that cannot be evaluated",
            Self::Tier => "the tier's order and default action are not in the input",
            Self::Profile => "the host's profile is not in the input",
        })
    }
}

//! What can be asked, and why a question may have no answer.

use std::fmt;
use std::net::IpAddr;
use std::str::FromStr;

use calicogen_core::net::{Family, parse_address};
use calicogen_core::wording::quoted;

use crate::objects::Name;
use crate::sets::Traffic;

/// One end of a [`Question`].
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Target {
    /// A pod, or every replica of a workload.
    Workload(Name),
    /// An address. If a pod or a host endpoint holds it, it is that endpoint.
    Address(IpAddr),
}

/// Why a text names neither a workload nor an address.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{} is neither NAMESPACE/NAME nor a single IP address", quoted(.0))]
pub struct TargetError(String);

impl FromStr for Target {
    type Err = TargetError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let is_name = |part: &str| !part.is_empty() && !part.contains('/');
        match text.split_once('/') {
            None => parse_address(text).ok().map(Self::Address),
            Some((namespace, _)) if parse_address(namespace).is_ok() => None,
            Some((namespace, name)) => {
                (is_name(namespace) && is_name(name)).then(|| Self::Workload(Name::new(namespace, name)))
            }
        }
        .ok_or_else(|| TargetError(text.to_owned()))
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Workload(name) => name.fmt(f),
            Self::Address(address) => address.fmt(f),
        }
    }
}

/// The first packet of a connection.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Question {
    /// Who connects.
    pub from: Target,
    /// To whom.
    pub to: Target,
    /// The protocol and destination port, such as `"tcp/80".parse()` gives.
    pub port: Traffic,
    /// The source port. Without it, a verdict that depends on it is undecided.
    pub source_port: Option<u16>,
    /// The IP family, where no address implies it. Without it, IPv4 is used unless an end lacks it.
    pub family: Option<Family>,
}

/// Why a question has no answer.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum ReachError {
    /// The input has nothing of that name.
    #[error("there is no pod or workload {}", quoted(&name.to_string()))]
    Unknown {
        /// The name that was asked for.
        name: Name,
        /// A known name that is near it.
        nearest: Option<String>,
    },
    /// The pod has succeeded or failed.
    #[error("the pod {} has finished, so nothing connects to it or from it", quoted(&.0.to_string()))]
    Finished(Name),
    /// The ends and the protocol do not agree on IPv4 or IPv6.
    #[error("the two ends and the protocol have no IP family in common")]
    NoCommonFamily,
}

impl ReachError {
    /// The likely fix, if one is known.
    pub fn help(&self) -> Option<String> {
        match self {
            Self::Unknown { nearest: Some(nearest), .. } => Some(format!("did you mean {}?", quoted(nearest))),
            Self::Unknown { .. } => {
                Some("list it under `workloads`, or add its Pod, Deployment, StatefulSet or DaemonSet".to_owned())
            }
            Self::Finished(_) => None,
            Self::NoCommonFamily => {
                Some("both ends need an address of one family; `icmp` is for IPv4 and `icmpv6` for IPv6".to_owned())
            }
        }
    }
}

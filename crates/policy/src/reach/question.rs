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
    /// A pod, or every replica of a workload. [`Target::service`] makes one that is a Service.
    Workload(Name),
    /// An address. If a pod or a host endpoint holds it, it is that endpoint.
    Address(IpAddr),
}

/// What the name of a Service starts with. No namespace has a slash, so it can go in front of that.
const SERVICE_PREFIX: &str = "svc/";

impl Target {
    /// A Service's cluster address, written `svc/NAMESPACE/NAME`. It can only be a destination.
    pub fn service(name: &Name) -> Self {
        Self::Workload(Name::new(&format!("{SERVICE_PREFIX}{}", name.namespace), &name.name))
    }

    /// The name of the Service, if it is one.
    pub fn as_service(&self) -> Option<Name> {
        let Self::Workload(name) = self else { return None };
        Some(Name::new(name.namespace.strip_prefix(SERVICE_PREFIX)?, &name.name))
    }

    /// Reads the end that connects, which no Service can be.
    pub fn parse_source(text: &str) -> Result<Self, TargetError> {
        let target: Self = text.parse()?;
        if target.as_service().is_some() { Err(TargetError(text.to_owned())) } else { Ok(target) }
    }
}

/// Why a text names neither a workload nor an address.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{} {}", quoted(.0), fault_of(.0))]
pub struct TargetError(String);

fn fault_of(text: &str) -> &'static str {
    match text.matches('/').count() {
        _ if text.parse::<Target>().is_ok() => "is a Service, which opens no connections; name its workload",
        0 | 1 => "is neither NAMESPACE/NAME nor a single IP address",
        _ => "is neither NAMESPACE/NAME nor a single IP address; a destination can also be svc/NAMESPACE/NAME",
    }
}

impl FromStr for Target {
    type Err = TargetError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let is_name = |part: &str| !part.is_empty() && !part.contains('/');
        let service = text.strip_prefix(SERVICE_PREFIX).and_then(|rest| rest.split_once('/'));
        if let Some((namespace, name)) = service.filter(|(namespace, name)| is_name(namespace) && is_name(name)) {
            return Ok(Self::service(&Name::new(namespace, name)));
        }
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
    #[error("there is no {} {}", if is_service(name) { "Service" } else { "pod or workload" }, quoted(&name.to_string()))]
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

fn is_service(name: &Name) -> bool {
    name.namespace.starts_with(SERVICE_PREFIX)
}

impl ReachError {
    /// The likely fix, if one is known.
    pub fn help(&self) -> Option<String> {
        match self {
            Self::Unknown { nearest: Some(nearest), .. } => Some(format!("did you mean {}?", quoted(nearest))),
            Self::Unknown { name, .. } if is_service(name) => Some("add its manifest to the input".to_owned()),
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

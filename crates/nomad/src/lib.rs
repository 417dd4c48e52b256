//! Container networks for Nomad hosts: flat subnets that a VXLAN mesh stretches over all of them.
//!
//! A [`spec::Spec`] is [`read`] into a [`site::Site`], in which every host's addresses are worked out. From there,
//! [`Checked::files`] gives what a host needs on disk, and [`host`] brings its kernel in line. [`plan`] pins in the spec
//! what could otherwise move, and [`import`] makes a spec from the files of the Puppet module nomad_cni.

pub mod host;
pub mod ids;
pub mod import;
pub mod paths;
pub mod plan;
pub mod render;
pub mod rules;
pub mod site;
pub mod spec;

mod checked;
mod edit;
mod firewall;
mod parsed;
mod reporter;
mod resolve;

pub use checked::{Checked, from_value, read};
pub use firewall::RuleOrder;
pub use ipnet::Ipv4Net;
pub use spec::ARCHITECTURES;

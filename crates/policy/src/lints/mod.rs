//! Lints that compare policies with each other. They reason about selectors, so they need no list of pods, and they
//! speak only where the fault holds for whatever pods there are.

mod context;
mod dns_cut_off;
mod essential_traffic;
mod log_only;
mod requirements;
mod rule_index;
mod run;
mod scope;
mod service_ports;
mod shadowing;
mod subjects;
mod system_pods_cut_off;
mod unreachable;

pub(crate) use requirements::implies;
pub(crate) use run::check;

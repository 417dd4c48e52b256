//! Plans a run without writing: every change, and every guard or check that would stop it.

mod admission;
mod bgp_guard;
mod build;
mod calico;
mod change;
mod checks;
mod dataplane_guard;
mod desired;
mod ebpf;
mod guards;
mod handover;
mod host_guard;
mod indexing;
mod install_guards;
mod migration;
mod node_settings;
mod operator_felix;
mod operator_pools;
mod order;
mod planner;
mod pool_guards;
mod predict;
mod prerequisites;
mod proposal;
mod removal;
mod reporter;
mod search;
mod snapshot;
mod undo;

pub(crate) use build::Plan;
pub(crate) use change::Change;
pub(crate) use desired::{is_foundation, is_the_installation};
pub(crate) use indexing::IndexUpdate;
pub(crate) use order::Stage;
pub use search::is_pruned_by;
pub(crate) use undo::Undo;

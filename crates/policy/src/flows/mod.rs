//! Connections that Calico has observed, as Whisker reports them: the policies that allow them, and what a change
//! does to them.

mod addresses;
mod compare;
mod diff;
mod ends;
mod log;
mod read;
mod suggest;
mod workloads;

pub use diff::{Change, Effect, FlowDifference};
pub use log::Flows;
pub use read::FlowsError;
pub use suggest::{Note, Suggestion};

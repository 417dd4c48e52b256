//! Looks for faults in a running cluster, and writes nothing.

mod addresses;
mod blocks;
mod examination;
mod findings;
mod nodes;
mod objects;
mod pods;
mod supply;
mod usage;

pub use examination::Health;
pub(crate) use examination::address_shortage;
pub use usage::PoolUsage;

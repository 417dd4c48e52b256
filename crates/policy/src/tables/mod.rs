//! Per-pod rule tables.
//!
//! A pod has a [`Table`] for each direction: a list of tiers, each a list of shared per-policy [`Chain`]s, whose
//! entries refer to shared, named [`Set`]s. Nothing is expanded for each pod, so the size grows with the input.

mod change;
mod compile;
mod entries;
mod members;
mod sets;
mod shorten;
mod types;

pub use change::{Change, Delta, Update};
pub use members::{Members, Set};
pub use types::{Chain, Entry, Filter, Id, PodTables, Table, Tables, TierChains};

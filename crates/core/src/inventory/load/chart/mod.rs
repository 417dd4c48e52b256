//! Values of the operator's Helm chart and of RKE2's copy of it: where they stand, and what the chart makes of them.

mod collect;
mod find;
mod keys;
mod resources;
mod set;
mod text;
mod values;

pub(super) use collect::Collector;
pub(super) use find::may_hold_values;
pub(super) use resources::add_resources;
pub(super) use values::Values;

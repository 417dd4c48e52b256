//! Collects the findings of a run, and turns them into diagnostics.

mod collector;
mod finding;
mod respell;

pub use collector::Report;
pub use finding::{Finding, Object};

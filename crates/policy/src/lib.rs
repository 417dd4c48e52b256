//! Tells what Calico and Kubernetes network policies allow, and compiles them to per-pod rule tables.
//!
//! [`read`] turns documents into the [`objects`] of a [`State`]. A [`Model`] resolves a state once, and then answers:
//!
//! - [`reach`]: whether one connection is allowed, and why;
//! - [`map`]: who reaches whom, what is open to the internet, and what a change opens and closes;
//! - [`flows`]: which policies allow the connections that Calico has observed, and which of those a change breaks;
//! - [`tables`]: the rules of each pod. The [`configurator`] hands their changes to renderers such as those in
//!   [`render`].
//!
//! [`check()`] raises the [`RULES`] that need this model: those about an inventory's [`expect`], and the lints.

mod checks;
pub mod configurator;
pub mod expect;
pub mod flows;
mod group;
mod lints;
#[doc(hidden)]
pub mod lockout;
pub mod map;
mod model;
pub mod objects;
pub mod reach;
pub mod read;
pub mod render;
mod schema;
pub mod sets;
pub mod tables;

pub use calicogen_core::codes::verdicts::RULES;
pub use checks::{check, check_all};
pub use model::{Doubt, Model};
pub use objects::State;
pub use read::LIVE_KINDS;
pub use schema::inventory_schema;

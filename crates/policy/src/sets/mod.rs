//! Sets of addresses and of traffic, kept as merged ranges.

mod addresses;
mod ranges;
mod traffic;

pub use addresses::{Addresses, Families};
pub use ranges::{Point, Ranges};
pub(crate) use traffic::span;
pub use traffic::{Traffic, TrafficError};

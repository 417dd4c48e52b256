//! Sets of addresses and of traffic, kept as merged ranges.

mod addresses;
mod ranges;
pub(crate) mod reserved;
mod traffic;

pub(crate) use addresses::first_of_family;
pub use addresses::{Addresses, Families};
pub use ranges::{Point, Ranges};
pub(crate) use traffic::span;
pub use traffic::{Traffic, TrafficError};

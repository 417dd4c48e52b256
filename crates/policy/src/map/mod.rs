//! Who reaches whom: every pair of workloads and outside ranges, with replicas grouped.

mod diff;
mod error;
mod html;
mod labels;
mod matrix;
mod output;
mod parties;

pub use diff::{Difference, Shift};
pub use error::{MOST_PARTIES, MapError};
pub use matrix::{Access, Connection, Map};
pub use output::Format;
pub use parties::{Party, PartyKind};

//! What host policies keep a node from: the connections without which it cannot be run or cannot network its pods.
//!
//! A connection counts as shut only if every way to make it is sure to be dropped.

mod control_plane;
mod losses;
mod snapshot;

pub use control_plane::{COMPONENTS, SERVICES};
pub use losses::{Loss, Need, losses};

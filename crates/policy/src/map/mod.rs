//! Who reaches whom: every pair of workloads and outside ranges, with replicas grouped.

mod about;
mod diff;
mod error;
mod exposure;
mod html;
mod labels;
mod layout;
mod matrix;
mod output;
mod parties;
mod paths;
mod published;

pub use diff::{Difference, Shift};
pub use error::{MOST_PARTIES, MapError};
pub(crate) use error::{check_known, is_chosen};
pub use exposure::{Exposed, Exposure, Unprotected};
pub use matrix::{Access, Connection, Map};
pub use output::Format;
pub use parties::{Party, PartyKind};

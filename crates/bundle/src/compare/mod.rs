//! What an upgrade from one set of CRDs to another does to a cluster.

mod change;
mod crd;
mod keywords;
mod schema;
mod upgrade;

pub use change::{Change, ChangeKind, Effect};
pub use crd::{compare, compare_all};
pub use upgrade::{Excepted, Exception, Upgrade};

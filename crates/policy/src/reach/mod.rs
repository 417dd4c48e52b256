//! Whether one connection is allowed, and why.

mod answer;
mod assumptions;
mod oracle;
mod parties;
mod question;
mod trace;

pub use crate::model::{Reason, Source};
pub use answer::{Answer, Side, Verdict};
pub(crate) use assumptions::Assumptions;
pub use oracle::Oracle;
pub use question::{Question, ReachError, Target, TargetError};
pub use trace::{Hop, Trace};

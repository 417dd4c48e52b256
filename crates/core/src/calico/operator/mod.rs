//! What the Tigera operator makes of an Installation: its defaults, the pools that it creates, and its images.
//!
//! Nothing here judges the input. The rules in [`crate::checks`] do that, and so a value that the schema would refuse
//! reads as it was written, or as an empty text.

mod defaults;
pub mod images;
mod installation;

pub use defaults::{with_defaults, without_defaults};
pub use installation::Installation;
pub(crate) use installation::{CLOUD_CNIS, default_cni};

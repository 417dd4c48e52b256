//! The codes of the `nomad` commands.

pub(crate) use calicogen_core::codes::input::INVALID_VALUE;
pub use calicogen_core::codes::nomad::*;

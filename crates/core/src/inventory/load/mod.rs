//! Reads all inputs of a run into one [`crate::Project`].

mod ambiguous;
mod classify;
mod emptiness;
mod inputs;
mod loader;
mod merge;
mod parallel;
mod passed_over;
mod resemblance;
mod settings;
mod stray;

pub use inputs::Inputs;
pub use passed_over::{Category, PassedOver, PassedOverLog};
pub use settings::{Overrides, SETTING_KEYS};

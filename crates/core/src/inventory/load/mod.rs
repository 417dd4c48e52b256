//! Reads all inputs of a run into one [`crate::Project`].

mod ambiguous;
mod chart;
mod classify;
mod emptiness;
mod faults;
mod inputs;
mod loader;
mod manifest_install;
mod merge;
mod parallel;
mod passed_over;
mod purpose;
mod resemblance;
mod settings;
mod skim;
mod stray;
mod unfinished;

pub use inputs::Inputs;
pub use passed_over::{Advice, Category, PassedOver, PassedOverLog};
pub use purpose::Purpose;
pub use settings::{Overrides, SETTING_KEYS};

//! Reads all inputs of a run into one [`crate::Project`].

mod ambiguous;
mod chart;
mod classify;
mod data_file;
mod documents;
mod emptiness;
mod inputs;
mod installed;
mod loader;
mod manifest_install;
mod merge;
mod parallel;
mod passed_over;
mod purpose;
mod resemblance;
mod settings;
mod skim;
mod unfinished;
mod unlabelled;

pub use data_file::DataFile;
pub(crate) use data_file::{CLASS_PREFIX, ROLE_PREFIX, may_be_looked_up, role_scopes};
pub(crate) use emptiness::cut_off;
pub use inputs::Inputs;
pub(crate) use merge::{deeply, merged};
pub use passed_over::{Advice, Category, PassedOver, PassedOverLog};
pub use purpose::Purpose;
pub use settings::{Overrides, SETTING_KEYS};

//! Carries local settings through an upgrade, by a three-way merge.
//!
//! Each setting of a live object is compared with what the running version published. If it is the same, the new
//! version's value replaces it. If it was changed, added or removed, that edit stays.

mod images;
mod merge;
mod published;
mod tree;

pub(crate) use images::{ImageSource, LOCAL_ANNOTATION};
pub(crate) use merge::{Upgrade, drop_leftovers};
pub use published::setting_digests;

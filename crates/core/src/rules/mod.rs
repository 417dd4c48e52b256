//! The rules about inventories and Calico resources.

pub mod input;

use crate::check::Rule;

/// Every rule of this crate.
pub fn all() -> impl Iterator<Item = &'static &'static Rule> {
    [input::RULES].into_iter().flatten()
}

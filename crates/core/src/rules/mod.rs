//! The rules about inventories and Calico resources.

mod across;
pub mod calico;
#[cfg(test)]
mod cel;
pub mod input;
pub mod inventory;
mod operator;
pub mod schema;

use crate::check::Rule;

/// Every rule of this crate.
pub fn all() -> impl Iterator<Item = &'static &'static Rule> {
    [input::RULES, inventory::RULES, schema::RULES]
        .into_iter()
        .chain(calico::RULES.iter().chain(operator::RULES).chain(across::RULES).copied())
        .flatten()
}

//! The checks of inventories and Calico resources, and the engine that runs them. Each names a rule of [`crate::codes`].

mod across;
mod calico;
#[cfg(test)]
mod cel;
mod check;
mod ciphertext;
mod engine;
mod incomplete;
mod manifest_install;
mod nodes;
mod operator;
mod pool_limits;
mod schema;
mod topology;

pub use engine::{run, run_sharing};
pub use incomplete::Incomplete;
pub use topology::{depends_on_nodes, run_on_nodes};

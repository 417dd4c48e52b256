//! Hiera data and Ansible variables: what the class `calicogen::install` or the role `install` would get from them.
//!
//! [`Hierarchy`] and [`Hosts`] say which files count, and the caller reads those. [`hiera`] and [`ansible`] then type,
//! merge and fill in the values as the real tool does, and each value keeps its place.

mod alone;
pub mod ansible;
mod facts;
mod files;
mod given;
pub mod hiera;
mod hierarchy;
mod hosts;
mod keys;
mod parts;
pub mod places;
mod scalars;
mod strategy;
mod variables;

pub use alone::alone;
pub use facts::Facts;
pub use files::File;
pub use given::{Given, layered, literal_block};
pub use hierarchy::{Hierarchy, Location};
pub use hosts::{Hosts, Owner};
pub use parts::{Parts, no_manifests};

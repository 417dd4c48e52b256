//! Finds and reads the Hiera data of a node, and the Ansible variables of a host.

pub(crate) mod ansible;
pub(crate) mod hiera;
mod read;

pub(crate) use read::{Error, file};

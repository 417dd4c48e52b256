//! Compares checked objects with a cluster and applies them.
#![allow(dead_code, unused_imports, reason = "the engine that uses the rest of the client follows")]

mod client;
mod error;
mod object;

pub use client::{Cluster, MANAGER, Progress, Target, WriteOptions};
pub use error::{Error, Result};

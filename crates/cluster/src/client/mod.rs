//! A blocking client for one cluster.

mod api;
mod causes;
mod cluster;
mod connector;
mod failure;
mod kubeconfig;
mod letter_case;
mod login;
mod oidc;
mod options;
mod plugin;
mod proxy;
mod resource;
mod tls;
mod transport;

pub(crate) use api::{Api, Filter, Written, concurrently};
pub use cluster::Cluster;
pub(crate) use failure::Failure;
pub(crate) use options::CONCURRENCY;
pub use options::{MANAGER, Progress, Target, WriteOptions};
pub(crate) use resource::Resource;
pub(crate) use transport::jitter;

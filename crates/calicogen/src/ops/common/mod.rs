//! What several operations share: the context that they run in, their errors, and groups of request fields.

mod checks;
#[cfg(feature = "cluster")]
mod cluster;
mod context;
#[cfg(feature = "bundle")]
mod crds;
mod data;
mod error;
pub(crate) mod fields;
mod flows;
mod input;
mod nomad;
mod omitted;
mod places;
mod policy;

pub use checks::Checks;
#[cfg(feature = "cluster")]
pub use cluster::{Connection, Reconcile};
pub use context::{Context, Run};
#[cfg(feature = "bundle")]
pub use crds::Fetching;
pub use data::DataSource;
pub(crate) use data::{CheckedDataFiles, check_data_files};
pub use error::{Error, Result};
pub use flows::FlowsInput;
pub use input::{Data, Input};
pub use nomad::{HostChanges, Site, Spec};
pub use omitted::Omitted;
pub(crate) use omitted::Used;
pub use policy::PolicySource;
pub(crate) use policy::written;

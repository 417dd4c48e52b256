//! Renders and checks Calico manifests: the library behind every door.
//!
//! ```
//! let mut inputs = calicogen::Inputs::default();
//! inputs.add_file("cluster.yml", b"installation: {calico_network: {mtu: 1440}}".to_vec());
//!
//! let checked = calicogen::check(inputs, &calicogen::Overrides::default());
//! assert!(checked.diagnostics.is_empty());
//! assert!(checked.to_yaml().contains("mtu: 1440"));
//! ```

#[cfg(feature = "cluster")]
pub mod cluster;
#[cfg(feature = "bundle")]
pub mod crds;
#[cfg(feature = "download")]
pub mod download;
pub mod explain;
pub mod files;
pub mod images;
pub mod load;
pub mod nomad;
#[doc(hidden)]
pub mod ops;
pub mod policy;
pub mod protocol;
pub mod report;
pub mod rules;

mod bgp;
mod data;
mod pipeline;

pub use calicogen_core::calico::released_kind::Kind;
pub use calicogen_core::import::to_yaml as inventory_to_yaml;
pub use calicogen_core::load::{Inputs, Overrides};
pub use calicogen_core::{
    ClusterFacts, Diagnostic, Document, Layer, Project, Provenance, Release, Settings, Severity, Version, net,
    printable, wording, yaml,
};
pub use pipeline::{Checked, Format, check, inventory_schema};

/// This calicogen's version.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");

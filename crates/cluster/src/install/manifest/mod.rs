//! Manifest mode: no operator reads the Installation, so its settings are written into calico.yaml's objects.
//!
//! A setting that the Installation leaves open goes back to its published value only if calicogen set it. Any other
//! value is a local setting, and stays.

mod detection;
mod running;
mod settings;
mod supported;
mod variables;

pub(crate) use running::{kept_installation, running_installation};
pub(crate) use settings::ManifestSettings;
pub(crate) use supported::unsupported;

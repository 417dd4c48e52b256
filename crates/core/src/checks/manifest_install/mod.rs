//! Checks of what configures Calico when its manifest installs it: calico-node's variables, and the ConfigMaps.

mod cni;
mod conflicts;
mod endpoint;
mod texts;
mod variables;

use super::check::Check;

pub(super) const CHECKS: &[&[Check]] =
    &[texts::CHECKS, variables::CHECKS, conflicts::CHECKS, cni::CHECKS, endpoint::CHECKS];

//! Groups of kinds that several checks look at.

use crate::calico::kind::Kind;

pub(super) const CONTROLLERS: &[Kind] = &[Kind::KubeControllersConfiguration];
pub(super) const FELIX: &[Kind] = &[Kind::FelixConfiguration];

//! Sorts out what the reader found wrong in a document.

use crate::codes::input;
use crate::text::path::{Path, Step};
use crate::text::yaml::Fault;

/// Whether it is a repeated key at the top of its part.
pub(super) fn is_duplicate_key(fault: &Fault) -> bool {
    fault.diagnostic.code == input::DUPLICATE_KEY.code && fault.path.steps().len() == 1
}

/// The faults inside the part at `at`, in order and with paths that start there. Those of earlier parts are dropped.
pub(super) fn take_faults(faults: &mut Vec<Fault>, at: &Path) -> Vec<Fault> {
    let at: &[Step] = at.steps();
    let mut taken = Vec::new();
    while let Some(fault) = faults.pop_if(|fault| fault.path.steps() < at || fault.path.steps().starts_with(at)) {
        if let Some(inner) = fault.path.steps().strip_prefix(at) {
            taken.push(Fault { path: inner.iter().cloned().collect(), ..fault });
        }
    }
    taken
}

//! Values that are still encrypted, in all that is rendered and whichever door it came through.

use super::check::{Check, ProjectReporter};
use crate::calico::project::Project;
use crate::codes::input as codes;
use crate::text::ciphertext::find;

pub(super) const CHECKS: &[Check] = &[Check::project(&codes::ENCRYPTED_VALUE, encrypted_value)];

fn encrypted_value(project: &Project, report: &mut ProjectReporter) {
    for document in project.documents.iter().filter(|document| document.is_output()) {
        for (path, cipher) in find(&document.value) {
            report.add(document, path, cipher.message()).help(cipher.help());
        }
    }
}

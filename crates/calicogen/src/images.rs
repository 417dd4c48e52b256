//! The images to mirror for a cluster that cannot reach the public registries.

use calicogen_core::operator::images::list;
pub use calicogen_core::operator::images::{ImagesError, Reference, Selection};

use crate::{Checked, Inputs, Overrides, Project, Settings, Severity};

/// Checks `inputs` for [`references`]. Without inputs, the release alone decides.
pub fn check(inputs: Option<Inputs>, overrides: &Overrides) -> Checked {
    let mut checked = inputs.map_or_else(
        || {
            let settings = Settings { version: overrides.version, ..Settings::default() };
            Checked { project: Project { settings, ..Project::default() }, diagnostics: Vec::new() }
        },
        |inputs| crate::check(inputs, overrides),
    );
    checked.require_supported_release();
    // The list is what one needs to complete an ImageSet, so a gap in that does not hold it back.
    for diagnostic in checked.diagnostics.iter_mut().filter(|diagnostic| diagnostic.code == "imageset-missing-image") {
        diagnostic.severity = Severity::Warning;
    }
    checked
}

/// The operator's image and then Calico's, as the checked inputs name and pin them.
pub fn references(checked: &Checked, selection: Selection<'_>) -> Result<Vec<Reference>, ImagesError> {
    list(&checked.project, selection)
}

//! One set of values, and what is known of the chart that gets it.

use crate::codes::Version;
use crate::text::diagnostic::Place;
use crate::text::origin::Origin;
use crate::text::path::Path;

#[derive(Clone)]
pub(in crate::inventory::load) struct Values {
    /// Always a map.
    pub(super) origin: Origin,
    /// The chart, if what holds the values names it.
    pub(super) chart: Option<Chart>,
    /// Whether Helm gets further values, which the input does not show here.
    pub(super) is_partial: bool,
    /// Whether they are a whole document, as for `helm --values`.
    pub(super) is_file: bool,
}

#[derive(Clone)]
pub(super) struct Chart {
    pub(super) is_rke2: bool,
    pub(super) version: Option<(Version, Place)>,
}

impl Values {
    /// A whole document of values.
    pub(super) fn file(origin: Origin) -> Self {
        Self { origin, chart: None, is_partial: false, is_file: true }
    }

    /// Whether the document only names the chart, and leaves all values to other files.
    pub(super) fn are_elsewhere(&self) -> bool {
        self.is_partial && self.origin.entries().next().is_none()
    }

    /// The chart's version. A copy of the chart's own values has it in calicoctl's tag.
    pub(in crate::inventory::load) fn version(&self) -> Option<(Version, Place)> {
        let in_tag = || {
            let tag = self.origin.get("calicoctl")?.get("tag")?;
            Some((Version::parse_any(tag.node().as_str()?).ok()?, tag.place(&Path::root())))
        };
        self.chart.as_ref().map_or_else(in_tag, |chart| chart.version.clone())
    }

    pub(super) fn is_rke2(&self) -> bool {
        let node = self.origin.node();
        // With `enabled` it is a typo for the operator's `defaultFelixConfiguration`.
        let has_its_keys = node.get("felixConfiguration").is_some_and(|felix| felix.get("enabled").is_none())
            || node.get("ipamConfig").is_some()
            || node.get("installation").is_some_and(|installation| installation.get("backend").is_some());
        self.chart.as_ref().map_or(has_its_keys, |chart| chart.is_rke2)
    }
}

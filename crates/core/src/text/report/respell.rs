//! Spells the fields that a message names as the inventory does.
//!
//! Rules say `blockSize`. In an inventory the key is `block_size`, and following the rule's help would be an error.

use crate::text::node::Node;
use crate::text::origin::Origin;
use crate::text::path::{Path, Step};

/// Knows the inventory's keys around the field of one finding.
pub(super) struct Speller<'a> {
    origin: &'a Origin,
    path: &'a Path,
    /// The last key of that field as the user wrote it.
    written_key: Option<String>,
    /// Its value, where that is text.
    written_text: Option<&'a str>,
}

impl<'a> Speller<'a> {
    /// `None` where the user writes fields as the rules do: in a manifest, and under an entry's `spec`.
    pub(super) fn at(origin: &'a Origin, path: &'a Path) -> Option<Self> {
        let written = origin.written_path(path);
        let under_spec = written.steps().first() == Some(&Step::from("spec"));
        let written_key = written.last_key().map(str::to_owned);
        let written_text = origin.written(path).and_then(Node::as_str);
        (origin.is_rendered() && !under_spec).then_some(Self { origin, path, written_key, written_text })
    }

    /// `text` with the inventory's key for each `field`, `field.inner` and `field: value` in backticks.
    pub(super) fn respell(&self, text: &str) -> String {
        let mut pieces: Vec<String> = text.split('`').map(str::to_owned).collect();
        for quoted in pieces.iter_mut().skip(1).step_by(2) {
            let length = quoted.find(':').unwrap_or(quoted.len());
            if let Some(key) = self.key_for(&quoted[..length]) {
                quoted.replace_range(..length, &key);
            }
        }
        pieces.join("`")
    }

    /// Looks for `field` in each map around the finding, from the inside out.
    fn key_for(&self, field: &str) -> Option<String> {
        let in_value = self.written_text.is_some_and(|text| text.contains(field));
        if !field.contains(char::is_uppercase) || self.written_key.as_deref() == Some(field) || in_value {
            return None;
        }
        // A policy's rule has selectors of its own, which keep the CRD's spelling.
        let in_rule = matches!(self.path.steps().get(1), Some(Step::Key(key)) if key == "ingress" || key == "egress");
        if in_rule && field.ends_with("Selector") {
            return None;
        }
        let inner = Path::parse(field);
        let key_under = |outer: &[Step]| {
            let written = self.origin.written_path(&outer.iter().chain(inner.steps()).cloned().collect());
            let start = written.steps().len().checked_sub(inner.steps().len())?;
            Some(written.steps()[start..].iter().cloned().collect::<Path>().to_string())
        };
        let steps = self.path.steps();
        let mut keys = (0..=steps.len()).rev().filter_map(|length| key_under(&steps[..length]));
        keys.find(|key| key.contains('_') && key.replace('_', "").eq_ignore_ascii_case(field))
    }
}

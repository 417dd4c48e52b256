//! What to say about a key of an entry that sets no field.

use compact_str::CompactString;

use super::convert::Converter;
use super::renderer::EntryRenderer;
use super::section::SECTIONS;
use super::spelling;
use crate::calico::enterprise;
use crate::calico::kind::Kind;
use crate::codes::{Severity, input};
use crate::schema::{Schema, Shape};
use crate::text::wording::{did_you_mean, listed, nearest, quoted};

impl EntryRenderer {
    /// Reports the key. A release newer than ours may have the field, so there this gives a field to render it as.
    pub(super) fn unknown_key(&self, key: &str, converter: &mut Converter<'_>) -> Option<CompactString> {
        // A manifest in an entry's place is one fault, which is reported at `apiVersion`.
        if ["kind", "metadata"].contains(&key) && converter.has_key("apiVersion") {
            return None;
        }
        if enterprise::fields(self.kind).any(|field| field == key || spelling::snake_case(field) == key) {
            let message = format!("{} is a field of Calico Enterprise", quoted(key));
            converter.raise_under(key, &input::UNKNOWN_KEY, message).at_key().help(enterprise::HELP);
            return None;
        }
        let spec = self.spec_shapes().next().unwrap_or(Shape::anything());
        let meant = nearest(key, spec.property_names()).map(spelling::snake_case);
        let meant = meant.filter(|meant| !converter.has_key(meant));

        let message = format!("{} has no key {}", self.kind, quoted(key));
        let finding = converter.raise_under(key, &input::UNKNOWN_KEY, message).at_key().help(self.help_for(key, spec));
        if let Some(meant) = meant {
            finding.stands_for(&meant);
        }
        if !self.version.is_unknown() {
            return None;
        }
        finding.severity(Severity::Warning);
        Some(spelling::camel_case(key).into())
    }

    fn help_for(&self, key: &str, spec: &Shape) -> String {
        if spec.property(key).is_some() {
            return format!("write `{}`, or move it under `spec`", spelling::snake_case(key));
        }
        self.help_for_borrowed_key(key)
            .or_else(|| one_level_down(key, spec))
            .or_else(|| self.in_other_sections(key))
            .or_else(|| self.help_for_typo(key, spec))
            .unwrap_or_else(|| format!("`calicogen explain {}` lists the keys", self.kind))
    }

    /// The keys that people bring along from manifests and Helm values.
    fn help_for_borrowed_key(&self, key: &str) -> Option<String> {
        let help = match key {
            "namespace" => return Some(format!("a {} belongs to no namespace", self.kind)),
            "name" => "the entry's key is its name",
            "metadata" => "write `labels` and `annotations` directly in the entry",
            "apiVersion" | "kind" => "an entry takes `spec` and flat keys; a whole manifest goes under `manifests`",
            "enabled" => "to leave it out, write `false` in place of all its keys",
            "encapsulation" if self.kind == Kind::IPPool => {
                "write `vxlan_mode` or `ipip_mode`; only an Installation's pool has this key"
            }
            _ => return None,
        };
        Some(help.to_owned())
    }

    fn in_other_sections(&self, key: &str) -> Option<String> {
        let has_it = |kind| {
            Schema::of(self.version.release(), kind).and_then(|other| spelling::field_for(key, other.spec())).is_some()
        };
        let sections: Vec<String> =
            SECTIONS.iter().filter(|section| has_it(section.kind)).map(|section| quoted(section.key)).collect();
        (!sections.is_empty()).then(|| format!("it is a key in {}", listed(sections, "and")))
    }

    fn help_for_typo(&self, key: &str, spec: &Shape) -> Option<String> {
        let flat_keys: Vec<String> = spec.property_names().map(spelling::snake_case).collect();
        let own_keys: Vec<&str> = self.own_keys().collect();
        did_you_mean(key, flat_keys.iter().map(String::as_str).chain(own_keys))
    }
}

fn one_level_down(key: &str, spec: &Shape) -> Option<String> {
    let holds_it = |holder: &&str| spec.property(holder).and_then(|shape| spelling::field_for(key, shape)).is_some();
    let holder = ["cni", "calicoNetwork"].into_iter().find(holds_it)?;
    Some(format!("it belongs under `{}`", spelling::snake_case(holder)))
}

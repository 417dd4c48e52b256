//! Reads a spec from a file or from a door, and merges one that comes in parts.

use std::sync::Arc;

use calicogen_core::typed::{self, Typed};
use calicogen_core::{Data, Diagnostic, Entry, Node, Origin, Source};
use indexmap::IndexMap;
use serde::de::IgnoredAny;
use serde_json::{Map, Value};

use crate::spec::Spec;

/// What diagnostics call a spec that came through a door as text.
const TEXT: &str = "<spec>";

/// A spec of the right shape whose values have not been checked.
#[derive(Debug, Clone)]
pub(crate) struct ParsedSpec {
    pub(crate) spec: Spec,
    pub(crate) origin: Origin,
}

impl ParsedSpec {
    pub(crate) fn read(name: &str, bytes: Vec<u8>) -> Result<Self, Vec<Diagnostic>> {
        let Typed { value: spec, origin } = typed::read(name, bytes)?;
        Ok(Self { spec, origin })
    }

    pub(crate) fn from_value(value: &Value) -> Result<Self, Vec<Diagnostic>> {
        let Typed { value: spec, origin } = match value {
            Value::String(text) => return Self::read(TEXT, text.as_str().into()),
            Value::Array(parts) => typed::from_origin(merge_parts(parts)?)?,
            map => typed::from_value(map)?,
        };
        Ok(Self { spec, origin })
    }
}

/// Trees are merged rather than values, so that a part in text keeps its lines, and its `090` stays `090`.
fn merge_parts(parts: &[Value]) -> Result<Origin, Vec<Diagnostic>> {
    let mut merged = Node::from(&Spec::default().to_value());
    for part in parts {
        let tree = match part.as_str() {
            Some(text) => typed::read::<IgnoredAny>(TEXT, text.into())?.origin.node().clone(),
            None => Node::from(&settings_in(part)),
        };
        merged = merge(&merged, &tree);
    }
    // Each part counts its own lines, so there is no one text to take an excerpt from.
    Ok(Origin::new(Arc::new([Source::new(TEXT, "")]), merged))
}

/// What a part sets. A door passes a null for each parameter that is not set.
fn settings_in(part: &Value) -> Value {
    let mut settings = without_nulls(part).unwrap_or_default();
    // A host or network is there by its name alone, and what it lacks must be reported.
    for section in ["hosts", "networks"] {
        for (name, entry) in part[section].as_object().into_iter().flatten() {
            if entry.is_object() && settings[section][name].is_null() {
                settings[section][name] = Map::new().into();
            }
        }
    }
    settings
}

/// `None` for a null, and for a map of nothing else.
fn without_nulls(value: &Value) -> Option<Value> {
    let Some(map) = value.as_object() else { return (!value.is_null()).then(|| value.clone()) };
    let set: Map<String, Value> =
        map.iter().filter_map(|(key, value)| Some((key.clone(), without_nulls(value)?))).collect();
    (!set.is_empty()).then(|| set.into())
}

fn merge(base: &Node, overlay: &Node) -> Node {
    let (Some(earlier), Some(later)) = (base.as_map(), overlay.as_map()) else {
        return if overlay.is_null() { base } else { overlay }.clone();
    };
    let mut entries: IndexMap<&str, Entry> = earlier.iter().map(|entry| (entry.key.as_str(), entry.clone())).collect();
    for entry in later {
        let value = match entries.get(entry.key.as_str()) {
            Some(known) => merge(&known.value, &entry.value),
            None => entry.value.clone(),
        };
        entries.insert(&entry.key, Entry { value, ..entry.clone() });
    }
    Node { data: Data::Map(entries.into_values().collect()), span: overlay.span }
}

//! The spec as it is written, before it is checked.

use std::collections::BTreeMap;
use std::fmt;
use std::marker::PhantomData;

use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{self, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use crate::compare::Exception;
use crate::protect::Protection;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Spec {
    pub sources: BTreeMap<String, Source>,
    #[serde(default, deserialize_with = "or_empty")]
    pub targets: BTreeMap<String, Vec<String>>,
    pub protect: Option<Vec<Protection>>,
    #[serde(default, deserialize_with = "or_empty")]
    pub exceptions: Vec<Exception>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Source {
    pub file: Option<String>,
    pub folder: Option<String>,
    pub url: Option<TextOr<Vec<String>>>,
    pub helm: Option<Helm>,
    pub kustomize: Option<TextOr<Kustomize>>,
    pub calico: Option<String>,
    pub manifest: Option<String>,
    pub mirror: Option<String>,
    pub sha256: Option<String>,
    #[serde(default, deserialize_with = "or_empty")]
    pub include: Vec<String>,
    #[serde(default, deserialize_with = "or_empty")]
    pub exclude: Vec<String>,
    #[serde(default, deserialize_with = "or_empty")]
    pub labels: BTreeMap<String, String>,
    #[serde(default, deserialize_with = "or_empty")]
    pub annotations: BTreeMap<String, String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Helm {
    pub repo: Option<String>,
    pub chart: String,
    pub version: Option<String>,
    pub release: Option<String>,
    pub namespace: Option<String>,
    pub kube_version: Option<String>,
    /// Only its shape is checked here. It is read from the tree as Helm would read it, where `yes` is true.
    #[serde(rename = "values")]
    pub _values: Option<BTreeMap<String, IgnoredAny>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Kustomize {
    pub git: Option<String>,
    pub commit: Option<String>,
    #[serde(rename = "ref")]
    pub reference: Option<String>,
    pub path: Option<String>,
}

/// A key whose entries are all commented out is null.
fn or_empty<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(deserializer: D) -> Result<T, D::Error> {
    Option::deserialize(deserializer).map(Option::unwrap_or_default)
}

/// A short form as text, or the full form. Unlike an untagged enum, it keeps the full form's errors and their places.
pub(super) enum TextOr<T> {
    Text(String),
    Full(T),
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for TextOr<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(TextOrVisitor(PhantomData))
    }
}

struct TextOrVisitor<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for TextOrVisitor<T> {
    type Value = TextOr<T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("text")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Self::Value, E> {
        Ok(TextOr::Text(text.to_owned()))
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Self::Value, A::Error> {
        T::deserialize(MapAccessDeserializer::new(map)).map(TextOr::Full)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Self::Value, A::Error> {
        T::deserialize(SeqAccessDeserializer::new(list)).map(TextOr::Full)
    }
}

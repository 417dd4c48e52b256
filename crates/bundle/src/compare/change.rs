//! The kinds of change between two revisions of a CRD, and what each does to a cluster.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

/// What a change does. The worst comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Effect {
    /// The API server rejects the new CRD.
    Refused,
    /// Stored objects, or parts of them, vanish or can no longer be read.
    LosesData,
    /// Objects that were accepted can now be refused.
    Tightens,
    /// The same objects are accepted, and treated differently.
    ChangesBehaviour,
}

impl Effect {
    /// All effects, worst first.
    pub const ALL: [Self; 4] = [Self::Refused, Self::LosesData, Self::Tightens, Self::ChangesBehaviour];

    /// Its name in JSON and on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Refused => "refused",
            Self::LosesData => "loses-data",
            Self::Tightens => "tightens",
            Self::ChangesBehaviour => "changes-behaviour",
        }
    }
}

impl FromStr for Effect {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let known = Self::ALL.into_iter().find(|effect| effect.name() == name);
        known.ok_or_else(|| format!("the effects are {}", Self::ALL.map(Self::name).join(", ")))
    }
}

/// What changed. Loosenings, such as a new field or a wider enum, are not changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs, reason = "`Change::describe` words each of them")]
pub enum ChangeKind {
    ScopeChanged,
    KindChanged,
    CrdRemoved,
    VersionRemoved,
    VersionUnserved,
    FieldRemoved,
    TypeChanged,
    UnknownFieldsPruned,
    RequiredAdded,
    EnumNarrowed,
    BoundTightened,
    PatternChanged,
    FormatChanged,
    NullableRemoved,
    ListKeysChanged,
    CombinatorChanged,
    EnumAdded,
    BoundAdded,
    PatternAdded,
    FormatAdded,
    CelRuleAdded,
    ListTypeChanged,
    StorageVersionChanged,
    ConversionChanged,
    NameRemoved,
    StatusSubresourceAdded,
    StatusSubresourceRemoved,
    ScaleSubresourceChanged,
    SelectableFieldRemoved,
    DefaultAdded,
    DefaultChanged,
    DefaultRemoved,
    MapTypeChanged,
    UnknownKeywordChanged,
}

impl ChangeKind {
    /// The usual effect. Removing a version is worse where objects are stored in it.
    fn effect(self) -> Effect {
        use ChangeKind::*;
        match self {
            ScopeChanged | KindChanged => Effect::Refused,
            CrdRemoved | VersionRemoved | VersionUnserved | FieldRemoved | TypeChanged | UnknownFieldsPruned => {
                Effect::LosesData
            }
            RequiredAdded | EnumNarrowed | BoundTightened | PatternChanged | FormatChanged | NullableRemoved
            | ListKeysChanged | CombinatorChanged | EnumAdded | BoundAdded | PatternAdded | FormatAdded
            | CelRuleAdded | ListTypeChanged => Effect::Tightens,
            StorageVersionChanged
            | ConversionChanged
            | NameRemoved
            | StatusSubresourceAdded
            | StatusSubresourceRemoved
            | ScaleSubresourceChanged
            | SelectableFieldRemoved
            | DefaultAdded
            | DefaultChanged
            | DefaultRemoved
            | MapTypeChanged
            | UnknownKeywordChanged => Effect::ChangesBehaviour,
        }
    }
}

impl fmt::Display for ChangeKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// One change, in the shape that `crds diff -o json` prints.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Change {
    /// The CRD's name.
    pub crd: String,
    /// The version, unless the whole CRD is meant.
    pub version: Option<String>,
    /// The field, unless a whole version is meant: `.` is the root, `[*]` a list item and `.*` a map value.
    pub path: Option<String>,
    /// What changed.
    pub change: ChangeKind,
    /// What the change does to a cluster and its objects.
    pub effect: Effect,
    /// Those of `keyword`, `old`, `new`, `removed` and `rule` that apply.
    #[serde(flatten)]
    pub details: Map<String, Value>,
}

impl Change {
    /// A change with its usual effect and no details.
    pub fn new(crd: &str, version: Option<&str>, path: Option<&str>, change: ChangeKind) -> Self {
        Self {
            crd: crd.to_owned(),
            version: version.map(str::to_owned),
            path: path.map(str::to_owned),
            change,
            effect: change.effect(),
            details: Map::new(),
        }
    }

    pub(super) fn with(&mut self, key: &str, value: impl Into<Value>) -> &mut Self {
        self.details.insert(key.to_owned(), value.into());
        self
    }

    pub(crate) fn between(&mut self, old: impl Into<Value>, new: impl Into<Value>) -> &mut Self {
        self.with("old", old).with("new", new)
    }

    /// The version and the path, as far as they apply.
    pub fn place(&self) -> String {
        let parts: Vec<&str> = [&self.version, &self.path].into_iter().filter_map(Option::as_deref).collect();
        parts.join(" ")
    }

    /// The change in words.
    pub fn describe(&self) -> String {
        use ChangeKind::*;
        let [keyword, old, new, removed, rule] =
            ["keyword", "old", "new", "removed", "rule"].map(|key| shown(self.details.get(key)));
        match self.change {
            ScopeChanged => format!("the scope changes from {old} to {new}"),
            KindChanged => format!("the kind changes from {old} to {new}"),
            CrdRemoved => "the CRD is removed; deleting it deletes all its objects".to_owned(),
            VersionRemoved if self.effect == Effect::Refused => "removed, yet objects are stored in it".to_owned(),
            VersionRemoved => "the version is removed; a cluster that once stored it refuses that".to_owned(),
            VersionUnserved => "the version is no longer served".to_owned(),
            FieldRemoved => "the field is removed".to_owned(),
            TypeChanged => format!("the type changes from {old} to {new}"),
            UnknownFieldsPruned => "fields that the schema does not name are no longer kept".to_owned(),
            RequiredAdded => "now required".to_owned(),
            EnumNarrowed => format!("no longer takes {removed}"),
            EnumAdded => format!("now takes only {new}"),
            BoundAdded => format!("{keyword} is now {new}"),
            BoundTightened => format!("{keyword} goes from {old} to {new}"),
            PatternAdded => format!("must now match {new}"),
            PatternChanged => format!("must match {new} instead of {old}"),
            FormatAdded => format!("must now have the format {new}"),
            FormatChanged => format!("the format changes from {old} to {new}"),
            NullableRemoved => "may no longer be null".to_owned(),
            ListKeysChanged => format!("items are told apart by {new} instead of {old}"),
            CombinatorChanged => format!("its {keyword} asks for something new"),
            CelRuleAdded => format!("new rule: {}", rule.split_whitespace().collect::<Vec<_>>().join(" ")),
            ListTypeChanged => format!("the list type changes from {old} to {new}"),
            StorageVersionChanged => format!("objects are stored as {new} instead of {old}"),
            ConversionChanged => format!("conversion changes from {old} to {new}"),
            NameRemoved => format!("kubectl no longer knows it as {removed}"),
            StatusSubresourceAdded => "status can now be written only through its subresource".to_owned(),
            StatusSubresourceRemoved => "the status subresource is removed".to_owned(),
            ScaleSubresourceChanged => "the scale subresource is changed or removed".to_owned(),
            SelectableFieldRemoved => "no longer works in field selectors".to_owned(),
            DefaultAdded => format!("now defaults to {new}, in stored objects too"),
            DefaultChanged => format!("the default changes from {old} to {new}"),
            DefaultRemoved => format!("no longer defaults to {old}"),
            MapTypeChanged => format!("the map type changes from {old} to {new}"),
            UnknownKeywordChanged => format!("{keyword}, which calicogen does not know, changes from {old} to {new}"),
        }
    }
}

fn shown(detail: Option<&Value>) -> String {
    match detail {
        None | Some(Value::Null) => "nothing".to_owned(),
        Some(Value::String(text)) if !text.is_empty() => text.clone(),
        Some(Value::Array(items)) if !items.is_empty() => {
            items.iter().map(|item| shown(Some(item))).collect::<Vec<_>>().join(", ")
        }
        Some(other) => other.to_string(),
    }
}

/// The changes found so far, and where the comparison stands.
pub(super) struct ChangeLog<'a> {
    pub(super) crd: &'a str,
    pub(super) version: Option<&'a str>,
    pub(super) changes: Vec<Change>,
}

impl ChangeLog<'_> {
    pub(super) fn add(&mut self, path: Option<&str>, kind: ChangeKind) -> &mut Change {
        let path = path.map(|path| if path.is_empty() { "." } else { path });
        self.changes.push_mut(Change::new(self.crd, self.version, path, kind))
    }
}

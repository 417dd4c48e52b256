//! The keywords of one schema node: what its value must satisfy, and how it is defaulted and merged.

use serde_json::{Value, json};

use super::change::{ChangeKind, ChangeLog};
use crate::crd::{entries, items, text};

const UPPER_BOUNDS: [&str; 4] = ["maximum", "maxLength", "maxItems", "maxProperties"];
const LOWER_BOUNDS: [&str; 4] = ["minimum", "minLength", "minItems", "minProperties"];

/// The other keywords that are compared here or by the walk, and those that are only prose.
const KNOWN: [&str; 29] = [
    "additionalProperties",
    "allOf",
    "anyOf",
    "default",
    "description",
    "enum",
    "example",
    "exclusiveMaximum",
    "exclusiveMinimum",
    "externalDocs",
    "format",
    "items",
    "multipleOf",
    "not",
    "nullable",
    "oneOf",
    "pattern",
    "properties",
    "required",
    "title",
    "type",
    "uniqueItems",
    "x-kubernetes-embedded-resource",
    "x-kubernetes-int-or-string",
    "x-kubernetes-list-map-keys",
    "x-kubernetes-list-type",
    "x-kubernetes-map-type",
    "x-kubernetes-preserve-unknown-fields",
    "x-kubernetes-validations",
];

pub(super) fn compare(path: &str, old: &Value, new: &Value, log: &mut ChangeLog<'_>) {
    let mut node = Node { path, old, new, log };
    node.enumeration();
    node.bounds();
    node.pattern_and_format();
    node.rules();
    node.combinators();
    node.merge_strategy();
    node.default_and_null();
    node.unknown_keywords();
}

/// One node, before and after.
struct Node<'a, 'f> {
    path: &'a str,
    old: &'a Value,
    new: &'a Value,
    log: &'a mut ChangeLog<'f>,
}

impl<'a> Node<'a, '_> {
    fn add(&mut self, kind: ChangeKind) -> &mut super::Change {
        self.log.add(Some(self.path), kind)
    }

    fn both(&self, keyword: &str) -> (&'a Value, &'a Value) {
        (&self.old[keyword], &self.new[keyword])
    }

    fn enumeration(&mut self) {
        let Some(allowed) = allowed_values(self.new) else { return };
        let Some(mut removed) = allowed_values(self.old) else {
            self.add(ChangeKind::EnumAdded).with("new", allowed);
            return;
        };
        removed.retain(|value| !allowed.iter().any(|kept| same(kept, value)));
        if !removed.is_empty() {
            self.add(ChangeKind::EnumNarrowed).with("removed", removed);
        }
    }

    fn bounds(&mut self) {
        for keyword in UPPER_BOUNDS {
            self.bound(keyword, |old, new| new < old);
        }
        for keyword in LOWER_BOUNDS {
            self.bound(keyword, |old, new| new > old);
        }
        self.bound("multipleOf", |old, new| (old / new).fract() != 0.0);
        for (flag, bound) in [("exclusiveMaximum", "maximum"), ("exclusiveMinimum", "minimum")] {
            // Where the bound itself is new or has moved, that is the change.
            if self.is_switched_on(flag) && same(&self.old[bound], &self.new[bound]) {
                self.add(ChangeKind::BoundTightened).with("keyword", flag).between(false, true);
            }
        }
        for flag in ["uniqueItems", "x-kubernetes-embedded-resource"] {
            if self.is_switched_on(flag) {
                self.add(ChangeKind::BoundAdded).with("keyword", flag).with("new", true);
            }
        }
    }

    fn is_switched_on(&self, flag: &str) -> bool {
        self.old[flag] != true && self.new[flag] == true
    }

    fn bound(&mut self, keyword: &str, is_tighter: fn(f64, f64) -> bool) {
        let (old, new) = self.both(keyword);
        match (old.as_f64(), new.as_f64()) {
            (None, Some(_)) => {
                self.add(ChangeKind::BoundAdded).with("keyword", keyword).with("new", new.clone());
            }
            (Some(before), Some(after)) if is_tighter(before, after) => {
                self.add(ChangeKind::BoundTightened).with("keyword", keyword).between(old.clone(), new.clone());
            }
            _ => {}
        }
    }

    fn pattern_and_format(&mut self) {
        let keywords = [
            ("pattern", ChangeKind::PatternAdded, ChangeKind::PatternChanged),
            ("format", ChangeKind::FormatAdded, ChangeKind::FormatChanged),
        ];
        for (keyword, added, changed) in keywords {
            match (text(&self.old[keyword]), text(&self.new[keyword])) {
                (_, "") | ("int32", "int64") | ("float", "double") => {}
                ("", new) => {
                    self.add(added).with("new", new);
                }
                (old, new) if old != new => {
                    self.add(changed).between(old, new);
                }
                _ => {}
            }
        }
    }

    /// Nobody can tell whether a reworded rule means the same, so it counts as a new one.
    fn rules(&mut self) {
        let (old, new) = self.both("x-kubernetes-validations");
        let rule_of = |validation: &'a Value| text(&validation["rule"]).trim();
        let mut known: Vec<&str> = items(old).iter().map(rule_of).collect();
        for rule in items(new).iter().map(rule_of) {
            if !known.contains(&rule) {
                known.push(rule);
                self.add(ChangeKind::CelRuleAdded).with("rule", rule);
            }
        }
    }

    fn combinators(&mut self) {
        let (old_parts, new_parts) = (conjuncts(self.old), conjuncts(self.new));
        let (old_choices, new_choices) = (alternatives(self.old), alternatives(self.new));
        let fewer_choices = old_choices.is_empty() || !is_subset(old_choices, new_choices);
        let (old_one, new_one) = (items(&self.old["oneOf"]), items(&self.new["oneOf"]));
        let tighter = [
            ("allOf", !is_subset(&new_parts, &old_parts)),
            ("anyOf", !new_choices.is_empty() && fewer_choices),
            // A further branch can match together with an old one, so for `oneOf` any difference counts.
            ("oneOf", !new_one.is_empty() && !same_items(old_one, new_one)),
            ("not", !self.new["not"].is_null() && self.old["not"] != self.new["not"]),
        ];
        for (keyword, _) in tighter.into_iter().filter(|(_, is_tighter)| *is_tighter) {
            self.add(ChangeKind::CombinatorChanged).with("keyword", keyword);
        }
    }

    fn merge_strategy(&mut self) {
        let keywords = [
            ("x-kubernetes-list-type", "atomic", ChangeKind::ListTypeChanged),
            ("x-kubernetes-map-type", "granular", ChangeKind::MapTypeChanged),
        ];
        for (keyword, default, kind) in keywords {
            let (old, new) = self.both(keyword);
            let (old, new) = (old.as_str().unwrap_or(default), new.as_str().unwrap_or(default));
            if old != new {
                self.add(kind).between(old, new);
            }
        }
        let (old, new) = self.both("x-kubernetes-list-map-keys");
        if old.is_array() && new.is_array() && !same_items(items(old), items(new)) {
            self.add(ChangeKind::ListKeysChanged).between(old.clone(), new.clone());
        }
    }

    fn default_and_null(&mut self) {
        match self.both("default") {
            (old, new) if same(old, new) => {}
            (Value::Null, new) => {
                self.add(ChangeKind::DefaultAdded).with("new", new.clone());
            }
            (old, Value::Null) => {
                self.add(ChangeKind::DefaultRemoved).with("old", old.clone());
            }
            (old, new) => {
                self.add(ChangeKind::DefaultChanged).between(old.clone(), new.clone());
            }
        }
        if self.old["nullable"] == true && self.new["nullable"] != true {
            self.add(ChangeKind::NullableRemoved);
        }
    }

    fn unknown_keywords(&mut self) {
        let (old, new) = (self.old, self.new);
        let only_old = entries(old).filter(|(keyword, _)| new.get(keyword).is_none());
        for keyword in entries(new).chain(only_old).map(|(keyword, _)| keyword.as_str()) {
            let known = [&KNOWN[..], &UPPER_BOUNDS, &LOWER_BOUNDS].iter().any(|list| list.contains(&keyword));
            if !known && old[keyword] != new[keyword] {
                let change = self.add(ChangeKind::UnknownKeywordChanged);
                change.with("keyword", keyword).between(old[keyword].clone(), new[keyword].clone());
            }
        }
    }
}

/// Equality for which `1` and `1.0` are one number.
fn same(one: &Value, other: &Value) -> bool {
    one == other || ((one.is_f64() || other.is_f64()) && one.as_f64() == other.as_f64())
}

fn is_subset(part: &[Value], whole: &[Value]) -> bool {
    part.iter().all(|item| whole.contains(item))
}

fn same_items(one: &[Value], other: &[Value]) -> bool {
    is_subset(one, other) && is_subset(other, one)
}

/// The values that pass every `enum`. controller-gen moves them into `allOf` when a field and its type both have one.
fn allowed_values(node: &Value) -> Option<Vec<Value>> {
    let nested = items(&node["allOf"]).iter().filter_map(allowed_values);
    node["enum"].as_array().cloned().into_iter().chain(nested).reduce(|mut allowed, further| {
        allowed.retain(|value| further.contains(value));
        allowed
    })
}

/// What `allOf` demands besides enums, one keyword to a part.
fn conjuncts(node: &Value) -> Vec<Value> {
    let mut parts = Vec::new();
    for branch in items(&node["allOf"]) {
        for (keyword, value) in entries(branch) {
            let repeats_the_node = node.get(keyword) == Some(value);
            match keyword.as_str() {
                "allOf" => parts.extend(conjuncts(branch)),
                "enum" => {}
                "anyOf" if alternatives(branch).is_empty() => {}
                _ if repeats_the_node => {}
                _ => parts.push(json!({keyword: value})),
            }
        }
    }
    parts
}

/// The branches of `anyOf`, unless they only spell out `x-kubernetes-int-or-string`.
fn alternatives(node: &Value) -> &[Value] {
    match items(&node["anyOf"]) {
        [first, second] if *first == json!({"type": "integer"}) && *second == json!({"type": "string"}) => &[],
        branches => branches,
    }
}

//! The inventory's JSON Schema, for completion in editors. It never refuses what the renderer takes.

use serde_json::{Map, Value, json};

use super::section::{SECTIONS, Section};
use super::spelling::snake_case;
use crate::calico::is_selector_key;
use crate::calico::kind::Kind;
use crate::codes::{Release, Rule, input};
use crate::schema::{Schema, Shape, Type};

/// An editor reads YAML before it knows a field's type, so unquoted text may reach it as any scalar.
const SCALAR: [&str; 3] = ["string", "number", "boolean"];
const SCALAR_OR_NULL: [&str; 4] = ["string", "number", "boolean", "null"];

/// The booleans of YAML 1.1, which an editor reads as text.
const BOOLEAN_WORDS: &str = "^([Yy](es)?|YES|[Nn]o?|NO|[Oo](n|ff)|ON|OFF)$";

/// The schema of an inventory for `release`. `extra` are the top-level keys that other crates read.
pub fn json_schema(release: Release, rules: &[&Rule], extra: impl IntoIterator<Item = (&'static str, Value)>) -> Value {
    let mut builder = Builder { release, definitions: Map::new() };
    let mut keys = settings(rules);
    keys.extend(SECTIONS.iter().filter_map(|section| Some((section.key.to_owned(), builder.section(section)?))));
    keys.extend(extra.into_iter().map(|(key, schema)| (key.to_owned(), schema)));

    let references: Map<String, Value> =
        keys.into_iter().map(|(key, schema)| (key.clone(), builder.define(&key, schema))).collect();
    let anchors = json!({"^x-": true});
    let sections = json!({"properties": references, "patternProperties": anchors, "additionalProperties": false});
    let mut top = references;
    let generators = json!({"properties": {"calico": sections}});
    top.insert(
        "parameters".into(),
        json!({"description": "Kapitan's form.", "properties": {"generators": generators}}),
    );
    top.insert("classes".into(), json!({"description": "Kapitan's classes, which calicogen does not follow."}));
    json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": format!("calicogen inventory for Calico {release}"),
        "type": "object",
        "properties": top,
        "patternProperties": anchors,
        "additionalProperties": false,
        "definitions": builder.definitions,
    })
}

fn described(description: &str, mut schema: Value) -> Value {
    schema["description"] = description.into();
    schema
}

/// A map that has no other keys.
fn only(properties: impl Into<Value>) -> Value {
    json!({"properties": properties.into(), "additionalProperties": false})
}

fn boolean() -> Value {
    json!({"anyOf": [{"type": ["boolean", "null"]}, {"type": "string", "pattern": BOOLEAN_WORDS}]})
}

fn settings(rules: &[&Rule]) -> Map<String, Value> {
    let texts = || json!({"type": ["array", "string", "null"], "items": {"type": "string"}});
    let levels = || json!({"enum": ["off", false, "warning", "error", null]});
    let adjustable = rules.iter().filter(|rule| input::is_adjustable(rule.code));
    let checks: Value = adjustable.map(|rule| (rule.code, described(rule.summary, levels()))).collect();
    let cluster = json!({
        "pod_cidrs": described("The pod ranges as declared to kubeadm or OpenShift.", texts()),
        "service_cidrs": described("The ranges of Service addresses.", texts()),
        "node_cidrs": described("The ranges of node addresses.", texts()),
    });
    let version = json!({"type": ["string", "number", "null"]});
    let settings = [
        ("version", "The Calico release, such as \"3.31\" or \"v3.31.2\".", version),
        ("name", "Who owns the applied objects. Pruning needs it.", json!({"type": SCALAR_OR_NULL})),
        ("namespace", "The namespace of the entries that name none.", json!({})),
        ("allow", "The guards to lift when applying.", texts()),
        ("cluster", "Facts for the checks.", only(cluster)),
        ("checks", "Another severity for a rule.", only(checks)),
        ("nodes", "Settings for the node of each name, or for the nodes that a selector finds.", nodes()),
        ("manifests", "Other objects, passed through.", json!({"items": {"required": ["apiVersion", "kind"]}})),
    ];
    settings.into_iter().map(|(key, description, schema)| (key.to_owned(), described(description, schema))).collect()
}

fn nodes() -> Value {
    let labels = json!({"type": ["object", "null"], "additionalProperties": {"type": SCALAR_OR_NULL}});
    let addresses = json!({"type": ["array", "string", "null"], "items": {"type": ["string", "null"]}});
    let as_number = json!({"type": ["number", "string", "null"], "minimum": 1, "maximum": u32::MAX});
    let cluster_id = json!({"type": ["string", "null"]});
    let mut entry = only(json!({
        "selector": described("The nodes that this entry is for, in place of the one that its key names.", selector()),
        "labels": described("Labels of the Kubernetes Node.", labels),
        "address": described("Its address with the prefix length, or one of IPv4 and one of IPv6.", addresses),
        "as_number": described("Its AS number, in place of the cluster's.", as_number),
        "route_reflector_cluster_id": described("Makes it a route reflector, such as 244.0.0.1.", cluster_id),
    }));
    entry["type"] = json!(["object", "boolean", "null"]);
    json!({"type": ["object", "boolean", "null"], "additionalProperties": entry})
}

struct Builder {
    release: Release,
    definitions: Map<String, Value>,
}

impl Builder {
    fn define(&mut self, name: &str, schema: Value) -> Value {
        self.definitions.insert(name.to_owned(), schema);
        json!({"$ref": format!("#/definitions/{name}")})
    }

    fn section(&mut self, section: &Section) -> Option<Value> {
        let kind = section.kind;
        let staged = kind.twin().and_then(|twin| Schema::of(self.release, twin));
        let spec = staged.or_else(|| Schema::of(self.release, kind))?.spec();

        let texts = json!({"type": ["object", "null"], "additionalProperties": {"type": SCALAR}});
        let mut keys = Map::from_iter([("labels".to_owned(), texts.clone()), ("annotations".to_owned(), texts)]);
        let own = [("name", kind.has_single_section()), ("namespace", kind.is_namespaced())]
            .into_iter()
            .filter(|&(_, has)| has);
        keys.extend(own.map(|(key, _)| (key.to_owned(), json!({"type": SCALAR_OR_NULL}))));
        if staged.is_some() {
            keys.insert("staged".into(), described("Preview the policy without enforcing it.", boolean()));
        }
        let mut fields = Map::new();
        for (name, shape) in spec.properties() {
            let reference = self.define(&format!("{kind}.{name}"), top_field(kind, name, shape));
            keys.insert(snake_case(name), reference.clone());
            fields.insert(name.to_owned(), reference);
        }
        keys.insert("spec".into(), only(fields));

        let entry = json!({"type": ["object", "boolean", "null"], "properties": keys, "additionalProperties": false});
        if kind.has_single_section() {
            return Some(described(&format!("The {kind}."), entry));
        }
        let entries = json!({"type": ["object", "boolean", "null"], "additionalProperties": entry});
        Some(described(&format!("One {kind} for each name."), entries))
    }
}

fn top_field(kind: Kind, name: &str, shape: &Shape) -> Value {
    let mut schema = field(name, shape, !kind.is_operator());
    match (kind, name) {
        (Kind::Installation, "cni" | "calicoNetwork") => {
            if let Some(pool) = schema.pointer_mut("/properties/ipPools/items") {
                pool["properties"]["nodeSelector"] = selector();
                add_snake_case(pool);
            }
            add_snake_case(&mut schema);
        }
        (Kind::Installation, "imagePullSecrets") => {
            let secret = json!({"anyOf": [{"type": SCALAR}, schema["items"].take()]});
            schema = json!({"type": ["array", "string", "null"], "items": secret});
        }
        (_, "ingress" | "egress") => {
            let port = json!({"type": ["integer", "string"]});
            schema["items"]["properties"]["ports"] = json!({
                "description": "Each is PORT or PORT/PROTOCOL. The rule is split into one for each protocol.",
                "anyOf": [{"type": "array", "items": port, "minItems": 1}, port],
            });
        }
        _ => {}
    }
    described(&format!("spec.{name}: {}.", shape.type_().describe()), schema)
}

fn add_snake_case(schema: &mut Value) {
    if let Some(properties) = schema.get_mut("properties").and_then(Value::as_object_mut) {
        let twins: Vec<_> = properties.iter().map(|(name, schema)| (snake_case(name), schema.clone())).collect();
        properties.extend(twins);
    }
}

fn selector() -> Value {
    json!({"type": ["string", "object", "null"], "minProperties": 1, "additionalProperties": {"type": SCALAR}})
}

/// Patterns are left out, because editors do not know Go's syntax. So is `required`, outside lists: another file of a
/// merged inventory may have the field.
fn field(name: &str, shape: &Shape, has_selectors: bool) -> Value {
    if has_selectors && is_selector_key(name) && shape.type_() == Type::String {
        return selector();
    }
    if let Some(values) = shape.allowed() {
        return json!({"enum": values.iter().chain([&Value::Null]).collect::<Vec<_>>()});
    }
    let mut schema = match shape.type_() {
        Type::String | Type::IntOrString => json!({"type": SCALAR_OR_NULL}),
        Type::Integer => json!({"type": ["integer", "null"]}),
        Type::Number => json!({"type": ["number", "null"]}),
        Type::Boolean => boolean(),
        Type::Array => json!({"type": ["array", "null"]}),
        Type::Object => json!({"type": ["object", "null"]}),
        Type::Any => json!({}),
    };
    for bound in ["minimum", "maximum"] {
        if let Some(limit) = shape.keywords.get(bound) {
            schema[bound] = limit.clone();
        }
    }
    if let Some(default) = &shape.default {
        schema["default"] = default.clone();
    }
    if let Some(items) = shape.items() {
        schema["items"] = field("", items, has_selectors);
        if !items.required.is_empty() {
            schema["items"]["required"] = json!(items.required);
        }
    }
    if shape.type_() == Type::Object {
        schema["properties"] =
            shape.properties().map(|(name, shape)| (name, field(name, shape, has_selectors))).collect();
        schema["additionalProperties"] = shape.values().map_or(shape.open.into(), |values| field("", values, false));
    }
    schema
}

//! `cargo xtask schemas`: takes the facts out of Calico's CRDs, and leaves their descriptions, CEL text and messages.

use std::path::Path;

use calicogen::download::Sha256;
use calicogen::{Release, files};
use calicogen_core::{Kind, STORAGE_API};
use serde_json::{Map, Value, json};

use crate::generated;
use crate::task::{Result, Upstream, read_documents, root};

/// The keywords that are copied as they are.
const FACTS: [&str; 21] = [
    "type",
    "x-kubernetes-int-or-string",
    "format",
    "enum",
    "default",
    "nullable",
    "pattern",
    "minimum",
    "maximum",
    "exclusiveMinimum",
    "exclusiveMaximum",
    "minLength",
    "maxLength",
    "minItems",
    "maxItems",
    "minProperties",
    "maxProperties",
    "required",
    "x-kubernetes-list-type",
    "x-kubernetes-list-map-keys",
    "x-kubernetes-preserve-unknown-fields",
];

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    upstream: Upstream,

    /// Write nothing, and fail if a file is stale
    #[arg(long)]
    check: bool,
}

pub(crate) fn run(args: &Args) -> Result {
    let mut schemas = Vec::new();
    for release in Release::supported() {
        let crds = read_crds(&args.upstream.folder(release))?;
        for &kind in Kind::ALL {
            let Some(crd) = crds.iter().rfind(|crd| defines(crd, kind)) else { continue };
            let mut facts = object_facts(crd).map_err(|error| format!("Calico {release}, {kind}: {error}"))?;
            // Calico's client always stores the fields that these two require, so users need not write them.
            if matches!(kind, Kind::IPAMConfiguration | Kind::KubeControllersConfiguration)
                && crd["spec"]["group"] == "crd.projectcalico.org"
                && let Some(spec) = facts["properties"]["spec"].as_object_mut()
            {
                spec.shift_remove("required");
            }
            let mut content = String::new();
            write(&mut content, &facts, 0);
            schemas.push(files::File {
                path: format!("{release}/{kind}.json"),
                content: content + "\n",
                secret: false,
            });
        }
    }
    generated::update(&root().join("schemas"), &schemas, args.check, "schemas")
}

fn read_crds(folder: &Path) -> Result<Vec<Value>> {
    let mut crds = read_documents(&folder.join("operator-crds.yaml"))?;
    // From 3.32 on there are native CRDs, with the same `spec` and more rules. They come last, and so win.
    let native = folder.join("v3_projectcalico_org.yaml");
    if native.exists() {
        crds.extend(read_documents(&native)?);
    }
    Ok(crds)
}

fn defines(crd: &Value, kind: Kind) -> bool {
    let group = crd["spec"]["group"].as_str().unwrap_or_default();
    let suffix = if kind.is_operator() { "operator.tigera.io" } else { "projectcalico.org" };
    let name = crd["spec"]["names"]["kind"].as_str().unwrap_or_default();
    let is_named = name == kind.name() || Kind::of(STORAGE_API, name) == Some(kind);
    crd["kind"] == "CustomResourceDefinition" && is_named && group.ends_with(suffix)
}

fn object_facts(crd: &Value) -> Result<Value, String> {
    let mut versions = crd["spec"]["versions"].as_array().into_iter().flatten();
    let mut schema =
        versions.find(|version| version["storage"] == true).ok_or("no stored version")?["schema"]["openAPIV3Schema"]
            .clone();
    // A create discards `status`, so only the fact that it may be there is kept.
    if let Some(status) = schema["properties"].get_mut("status") {
        *status = json!({"x-kubernetes-preserve-unknown-fields": true});
    }
    facts(&schema)
}

fn facts(schema: &Value) -> Result<Value, String> {
    let schema = schema.as_object().ok_or("a schema is not a map")?;
    let copied = |&keyword: &&str| Some((keyword.to_owned(), schema.get(keyword)?.clone()));
    let mut kept: Map<String, Value> = FACTS.iter().filter_map(copied).collect();
    kept.retain(|keyword, value| !(keyword == "x-kubernetes-list-type" && value == "atomic"));

    for (keyword, value) in schema.iter().filter(|(keyword, _)| !FACTS.contains(&keyword.as_str())) {
        let (keyword, value) = match keyword.as_str() {
            "description" | "x-kubernetes-map-type" => continue,
            "anyOf" if schema.contains_key("x-kubernetes-int-or-string") => continue,
            "allOf" => ("enum", common_values(value).ok_or("`allOf` holds more than enums")?),
            "x-kubernetes-validations" => {
                ("x-cel-hashes", value.as_array().into_iter().flatten().map(cel_hash).collect())
            }
            keyword @ ("items" | "additionalProperties") => (keyword, facts(value)?),
            "properties" => {
                let field = |(name, field): (&String, &Value)| Ok((name.clone(), facts(field)?));
                (
                    "properties",
                    value.as_object().into_iter().flatten().map(field).collect::<Result<Map<_, _>, String>>()?.into(),
                )
            }
            unknown => return Err(format!("the importer does not know the keyword `{unknown}`")),
        };
        kept.insert(keyword.to_owned(), value);
    }
    Ok(kept.into())
}

/// Calico writes some enums twice under `allOf`. A value must be in all of them.
fn common_values(all_of: &Value) -> Option<Value> {
    let only_enum = |part: &'_ Value| part.as_object().filter(|part| part.len() == 1)?.get("enum")?.as_array().cloned();
    let enums: Vec<Vec<Value>> = all_of.as_array()?.iter().map(only_enum).collect::<Option<_>>()?;
    Some(enums.last()?.iter().filter(|value| enums.iter().all(|values| values.contains(value))).cloned().collect())
}

/// The first twelve hex digits of the SHA-256 of the rule's text.
fn cel_hash(validation: &Value) -> Value {
    let digest = Sha256::of(validation["rule"].as_str().unwrap_or_default().as_bytes());
    digest.to_string()[..12].into()
}

/// JSON with one field on a line, so that the difference between two releases reads well.
fn write(out: &mut String, value: &Value, depth: usize) {
    let Some(map) = value.as_object().filter(|map| map.values().any(Value::is_object)) else {
        return out.push_str(&value.to_string());
    };
    out.push('{');
    for (position, (key, value)) in map.iter().enumerate() {
        out.push_str(if position == 0 { "\n" } else { ",\n" });
        out.push_str(&format!("{}{}:", " ".repeat(depth + 1), json!(key)));
        write(out, value, depth + 1);
    }
    out.push_str(&format!("\n{}}}", " ".repeat(depth)));
}

//! `validate` beside kubeconform with the same CRD schemas.

use std::path::Path;
use std::process::Command;

use serde_json::Value;

use calicogen_host::process::is_installed;

use super::context::Bench;
use super::measure::{self, Cost};
use crate::process;
use crate::task::{Result, read_documents};

pub(super) fn run(bench: &mut Bench<'_>) -> Result {
    let inventory = bench.generate("inventory.yml", "make_inventory.py", &["9999"])?;
    let manifests = bench.write("manifests.yml", &process::output(bench.calicogen().arg("render").arg(inventory))?)?;
    let ours = measure::median(bench.calicogen().arg("validate").arg(&manifests), 5)?;
    let peer = match bench.crds() {
        _ if !is_installed("kubeconform") => Err("not on PATH"),
        None => Err("no --upstream"),
        Some(crds) => Ok(kubeconform(bench, &crds, &manifests)?),
    };
    bench.table.compare("`validate`, 10,000 manifests", ours, "kubeconform", peer, "2 times faster");
    Ok(())
}

/// kubeconform fails on a kind without a schema, so a run that succeeds has checked every manifest.
fn kubeconform(bench: &Bench<'_>, crds: &Path, manifests: &Path) -> Result<Cost> {
    for crd in read_documents(crds)? {
        if let Some(kind) = crd["spec"]["names"]["kind"].as_str() {
            let mut schema = crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"].clone();
            as_json_schema(&mut schema);
            bench.write(&format!("schemas/{}.json", kind.to_lowercase()), &schema.to_string())?;
        }
    }
    let location = bench.scratch.path().join("schemas/{{.ResourceKind}}.json");
    measure::median(Command::new("kubeconform").arg("-strict").arg("-schema-location").arg(location).arg(manifests), 3)
}

/// Forbids unknown fields, as kubeconform's own converter does.
fn as_json_schema(schema: &mut Value) {
    if let Some(properties) = schema.get_mut("properties").and_then(Value::as_object_mut) {
        properties.values_mut().for_each(as_json_schema);
        schema["additionalProperties"] = false.into();
    }
    if let Some(items) = schema.get_mut("items") {
        as_json_schema(items);
    }
}

//! `render` of `import` gives back the input.

use calicogen::{Checked, inventory_to_yaml};
use serde_json::Value;

use crate::{cases, check, render, render_cases, yaml};

/// Without the `name` label, nulls, status, and the empty maps that those leave behind.
fn comparable(manifest: &Value) -> Value {
    fn without_nulls(value: &Value) -> Value {
        match value {
            Value::Object(map) => map
                .iter()
                .filter(|(_, value)| !value.is_null())
                .map(|(key, value)| (key, without_nulls(value)))
                .collect(),
            Value::Array(items) => items.iter().map(without_nulls).collect(),
            other => other.clone(),
        }
    }
    let mut manifest = without_nulls(manifest);
    if let Some(labels) = manifest["metadata"].get_mut("labels").and_then(Value::as_object_mut) {
        labels.remove("name");
    }
    manifest["metadata"].as_object_mut().unwrap().retain(|_, value| *value != yaml("{}"));
    manifest.as_object_mut().unwrap().retain(|key, value| key != "status" && *value != yaml("{}"));
    manifest
}

fn sorted(manifests: impl Iterator<Item = Value>) -> Vec<Value> {
    let mut manifests: Vec<Value> = manifests.collect();
    manifests.sort_by_key(|manifest| {
        format!("{} {} {}", manifest["kind"], manifest["metadata"]["namespace"], manifest["metadata"]["name"])
    });
    manifests
}

#[track_caller]
fn assert_round_trip(checked: &Checked) {
    let inventory = inventory_to_yaml(&checked.to_inventory());
    let given = sorted(checked.outputs().map(|document| comparable(&document.value)));
    assert_eq!(sorted(render(&inventory).iter().map(comparable)), given, "{inventory}");
}

#[test]
fn every_case_without_an_error() {
    let manifests =
        ["apiserver.jsonl", "beyond-crd.jsonl"].into_iter().flat_map(cases).map(|case| case["manifest"].to_string());
    let texts = |case: Value| ["bad", "good"].map(|key| case[key].as_str().unwrap().to_owned());
    let rendered = render_cases().into_iter().map(|inventory| check(&inventory).to_yaml());
    let inputs = manifests.chain(cases("field.jsonl").into_iter().flat_map(texts)).chain(rendered);
    let clean: Vec<Checked> = inputs.map(|text| check(&text)).filter(|checked| !checked.has_errors()).collect();
    assert!(clean.len() > 100);
    clean.iter().for_each(assert_round_trip);
}

#[test]
fn what_sections_rendered_needs_no_manifests() {
    for inventory in render_cases() {
        let imported = check(&check(&inventory).to_yaml()).to_inventory();
        assert_eq!(imported.get("manifests"), None, "{inventory}");
    }
}

#[test]
fn uses_the_shorthands() {
    let inventory = r#"installation:
  calico_network: {mtu: 1440}
  image_pull_secrets: [regcred]
network_policies:
  shop/api:
    staged: true
    annotations: {shell: "\\${HOME}"}
    selector: {app: api, tier: "1.10"}
    ingress:
      - action: Allow
        source: {selector: "app in {'a', 'b'}"}
        ports: [53/UDP, 53, "20:21"]
"#;
    assert_eq!(inventory_to_yaml(&check(&check(inventory).to_yaml()).to_inventory()), inventory);
}

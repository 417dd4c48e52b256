//! Kubernetes' quantities, as a container's request and limit. A space separates the two.

#![no_main]

use calicogen::{Inputs, Overrides};
use serde_json::json;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (request, limit) = text.split_once(' ').unwrap_or((text, text));
    let amounts = |amount| json!({"memory": amount, "example.org/device": amount});
    let resources = json!({"requests": amounts(request), "limits": amounts(limit)});
    let pod = json!({"containers": [{"name": "calico-node", "resources": resources}]});
    let installation = json!({
        "apiVersion": "operator.tigera.io/v1",
        "kind": "Installation",
        "metadata": {"name": "default"},
        "spec": {"calicoNodeDaemonSet": {"spec": {"template": {"spec": pod}}}},
    });
    let mut inputs = Inputs::default();
    inputs.add_file("installation.json", installation.to_string().into());
    calicogen::check(inputs, &Overrides::default());
});

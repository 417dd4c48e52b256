//! The JSON Schema of the inventory's keys that this crate reads.

use serde_json::{Value, json};

/// The schemas of `workloads` and `expect`, each under its key.
pub fn inventory_schema() -> [(&'static str, Value); 2] {
    [("workloads", workloads()), ("expect", expect())]
}

fn workloads() -> Value {
    let labels = |description: &str| {
        let value = json!({"type": ["string", "number", "boolean"]});
        json!({"description": description, "type": ["object", "null"], "additionalProperties": value})
    };
    json!({
        "description": "Pods that will exist, keyed NAMESPACE/NAME.",
        "type": ["object", "null"],
        "additionalProperties": {
            "type": ["object", "null"],
            "additionalProperties": false,
            "properties": {
                "labels": labels("The pod's labels."),
                "ports": {
                    "description": "Named ports: a number for TCP, or text such as udp/53.",
                    "type": ["object", "null"],
                    "additionalProperties": {"type": ["integer", "string"], "minimum": 1, "maximum": 65535}
                },
                "service_account": {"description": "The pod's service account.", "type": "string"},
                "addresses": {
                    "description": "The pod's address, or one of each IP family.",
                    "type": ["string", "array"],
                    "items": {"type": "string"},
                    "maxItems": 2
                },
                "node": {"description": "The name of the node that the pod runs on.", "type": "string"},
                "host_network": {"description": "Whether the pod uses its node's network.", "type": "boolean"},
                "namespace": {"description": "The namespace, where the key has none.", "type": "string"},
                "namespace_labels": labels("Labels of the pod's namespace.")
            }
        }
    })
}

fn expect() -> Value {
    json!({
        "description": "Connections that must be allowed or denied.",
        "type": ["array", "null"],
        "items": {
            "type": "object",
            "additionalProperties": false,
            "required": ["from", "to", "port", "verdict"],
            "properties": {
                "from": {"description": "NAMESPACE/NAME or an address.", "type": "string"},
                "to": {"description": "NAMESPACE/NAME, svc/NAMESPACE/NAME or an address.", "type": "string"},
                "port": {"description": "Such as tcp/80, udp/53 or icmp/8.", "type": ["string", "integer"]},
                "verdict": {"enum": ["allow", "deny", "Allow", "Deny"]},
                "source_port": {"type": "integer", "minimum": 1, "maximum": 65535},
                "ip_version": {"description": "The IP family between two workloads.", "enum": [4, 6]}
            }
        }
    })
}

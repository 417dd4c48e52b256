//! The JSON that every door carries.

use serde_json::{Value, json};

fn call(op: &str, mut request: Value) -> Value {
    request["protocol"] = 1.into();
    request["op"] = op.into();
    serde_json::from_str(&calicogen::protocol::call(&request.to_string())).unwrap()
}

#[test]
fn answers_in_the_designed_shape() {
    let answer = call("render", json!({"inventory": {"api_server": true}}));
    let metadata = json!({"labels": {"name": "default"}, "name": "default"});
    let document =
        json!({"apiVersion": "operator.tigera.io/v1", "kind": "APIServer", "metadata": metadata, "spec": {}});
    assert_eq!(answer, json!({"protocol": 1, "ok": true, "result": [document], "diagnostics": [], "messages": []}));
}

#[test]
fn a_bad_inventory_is_an_answer_with_the_key() {
    let answer = call("to_yaml", json!({"inventory": {"tiers": {"a": {"order": "first"}}}}));
    assert_eq!((&answer["ok"], &answer["result"], answer.get("error")), (&json!(false), &Value::Null, None));
    let expected = json!({
        "severity": "error", "code": "wrong-type", "layer": "crd", "message": "`order` takes a number, and this is text",
        "help": null, "resource": "Tier/a", "path": "tiers.a.order", "file": null, "line": null, "column": null,
    });
    assert_eq!(answer["diagnostics"], json!([expected]));
}

#[test]
fn a_doors_numbers_are_not_taken_for_text() {
    for inventory in [json!({"version": 3.3}), json!({"api_server": {"labels": {"release": 1.1}}})] {
        let answer = call("render", json!({"inventory": inventory}));
        assert!(answer["diagnostics"][0]["help"].as_str().unwrap().contains("quotes"), "{answer}");
    }
}

#[test]
fn a_list_merges_and_may_hold_text() {
    let answer = call("files", json!({"inventory": [{"tiers": {"a": {"order": 1}}}, "tiers: {a: {order: 2}}"]}));
    assert_eq!(answer["result"][0]["path"], "a-tier.yml");
    assert!(answer["result"][0]["content"].as_str().unwrap().ends_with("order: 2\n"));
}

#[test]
fn a_request_that_cannot_run_has_an_error() {
    let deep = format!("{}{}", "[".repeat(100_000), "]".repeat(100_000));
    let requests = [
        "",
        "{",
        "[]",
        &deep,
        r#"{"op": "render", "inventory": {}}"#,
        r#"{"protocol": 2, "op": "render", "inventory": {}}"#,
        r#"{"protocol": 1, "op": "dance"}"#,
        r#"{"protocol": 1, "op": "render"}"#,
        r#"{"protocol": 1, "op": "render", "inventory": {}, "ignore": ["no-such-rule"]}"#,
    ];
    for request in requests {
        let answer: Value = serde_json::from_str(&calicogen::protocol::call(request)).unwrap();
        assert!(answer["ok"] == false && answer["error"].is_string(), "{answer}");
    }
    let answer = calicogen::protocol::call(&format!(r#"{{"protocol": 1, "op": "render", "inventory": {deep}}}"#));
    assert!(answer.contains("limit-exceeded"), "{answer}");
}

#[test]
fn secrets_stay_out_of_diagnostics() {
    let inventory = json!({"installation": {"variant": "hunter2", "labels": {"a": "pass word"}}});
    let answer = call("render", json!({"inventory": inventory, "secrets": ["hunter2", "pass word"]}));
    assert_eq!(answer["diagnostics"].as_array().unwrap().len(), 2);
    assert!(!answer.to_string().contains("hunter2") && !answer.to_string().contains("pass word"), "{answer}");
}

#[test]
fn a_field_that_nearly_spells_a_known_one_is_refused() {
    let typos = [
        ("apply", "dryrun", "dry_run"),
        ("apply", "dryRun", "dry_run"),
        ("install", "dry-run", "dry_run"),
        ("diff", "kube_config", "kubeconfig"),
        ("crds_apply", "createonly", "create_only"),
        ("nomad_up", "dry_rnu", "dry_run"),
        ("calicoctl", "sha265", "sha256"),
        ("render", "secret", "secrets"),
        ("map", "namespace", "namespaces"),
    ];
    for (op, written, meant) in typos {
        let error = format!("the operation `{op}` has no field `{written}`; did you mean `{meant}`?");
        assert_eq!(call(op, json!({written: true}))["error"], error);
    }
}

#[test]
fn any_other_unknown_field_is_a_warning() {
    let answer = call("render", json!({"inventory": {"api_server": true}, "prune": true, "dryrun": null}));
    assert_eq!((&answer["ok"], &answer["result"][0]["kind"]), (&json!(true), &json!("APIServer")));
    let message = "the operation `render` has no field `prune`, so it has no effect [unknown-request-field]";
    assert_eq!(answer["messages"], json!([message]));

    let failed = call("section", json!({"subject": "x"}));
    assert!(failed["error"].is_string() && failed["diagnostics"][0]["code"] == "unknown-request-field", "{failed}");
    let ignored = call("schema", json!({"ticket": 7, "ignore": ["unknown-request-field"]}));
    assert_eq!(ignored["diagnostics"], json!([]));
}

/// Ansible's modules of 0.1.0 send all their options to each operation that they call.
#[test]
fn what_the_released_doors_send_is_known() {
    let nomad = json!({"spec": {}, "host": "a", "program": "/a", "secrets": [], "dry_run": true});
    let cluster = json!({"kubeconfig": "/missing", "context": "a", "timeout": 1, "secrets": [], "dry_run": false});
    let requests = [
        ("nomad_host", &nomad),
        ("nomad_plugins", &nomad),
        ("nomad_up", &nomad),
        ("status", &cluster),
        ("import_live", &cluster),
    ];
    for (op, request) in requests {
        let answer = call(op, request.clone()).to_string();
        assert!(!answer.contains("has no field"), "{answer}");
    }
}

//! YAML as people write it: a short list or map of scalars stands on its key's line.

use serde_json::Value;

use super::write::{block, inline, is_safe_unquoted, quote};

const LONGEST_FLOW: usize = 60;

/// One value as a YAML document that every reader takes the same way. Keys keep their order.
pub fn write_compact(value: &Value) -> String {
    let mut out = String::new();
    block(&mut out, value, 0, on_one_line);
    out
}

fn on_one_line(out: &mut String, value: &Value) -> bool {
    let Some(flow) = flow(value).filter(|flow| flow.len() <= LONGEST_FLOW) else { return false };
    out.extend([" ", &flow, "\n"]);
    true
}

fn flow(value: &Value) -> Option<String> {
    let pair =
        |(key, value): (&String, &Value)| Some(format!("{}: {}", text(key), scalar(value).filter(|_| key != "<<")?));
    match value {
        Value::Array(items) => Some(format!("[{}]", items.iter().map(scalar).collect::<Option<Vec<_>>>()?.join(", "))),
        Value::Object(map) => Some(format!("{{{}}}", map.iter().map(pair).collect::<Option<Vec<_>>>()?.join(", "))),
        _ => None,
    }
}

fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::Array(_) | Value::Object(_) => None,
        Value::String(value) => Some(text(value)),
        _ => {
            let mut out = String::new();
            inline(&mut out, value);
            Some(out)
        }
    }
}

fn text(value: &str) -> String {
    let is_port = value
        .split_once('/')
        .is_some_and(|(port, protocol)| port.parse::<u16>().is_ok() && matches!(protocol, "UDP" | "SCTP"));
    if is_port || (is_safe_unquoted(value) && !value.contains([',', ':', '?', '[', ']', '{', '}'])) {
        return value.to_owned();
    }
    quote(value)
}

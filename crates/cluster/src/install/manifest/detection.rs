//! How a node finds its address: as the Installation says it, and as calico-node's variable does.

use calicogen_core::calico::manifest_install::DETECTIONS;
use serde_json::Value;

use crate::object::{Object, text};

/// The value of the variable. `None` for its default, the first address found.
pub(super) fn to_variable(detection: &Value) -> Option<String> {
    let ranges: Vec<&str> = detection.list_at("/cidrs").iter().map(text).collect();
    if !ranges.is_empty() {
        return Some(format!("cidr={}", ranges.join(",")));
    }
    if detection["kubernetes"] == "NodeInternalIP" {
        return Some("kubernetes-internal-ip".to_owned());
    }
    let (key, start) = DETECTIONS.iter().find(|(key, _)| !text(&detection[key]).is_empty())?;
    Some(format!("{start}{}", text(&detection[key])))
}

#[cfg(test)]
mod tests {
    use calicogen_core::calico::manifest_install::detection_of;
    use serde_json::json;

    use super::*;

    #[test]
    fn each_address_detection_reads_back() {
        for detection in [
            json!({"cidrs": ["10.0.0.0/8", "192.0.2.0/24"]}),
            json!({"kubernetes": "NodeInternalIP"}),
            json!({"interface": "eth.*"}),
            json!({"skipInterface": "^br-"}),
            json!({"canReach": "192.0.2.1"}),
        ] {
            assert_eq!(detection_of(&to_variable(&detection).unwrap()), Some(detection));
        }
    }
}

//! The CNI configuration in calico-config.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde_json::Value;

use crate::calico::field::Field;
use crate::calico::manifest_install::{CNI_KEY, is_configuration};
use crate::calico::project::Project;
use crate::checks::check::{Check, ProjectReporter};
use crate::codes::installs::INVALID_CNI_CONFIG;
use crate::text::placeholder;
use crate::text::wording::{nearest, quoted, shown};

pub(super) const CHECKS: &[Check] = &[Check::project(&INVALID_CNI_CONFIG, check)];

/// What the installer on each node replaces, between quotes or not.
static PLACEHOLDER: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new("__[A-Z][A-Z0-9_]*__").ok());

/// The keys under `ipam` that choose a pod's addresses.
const IPAM_KEYS: [&str; 4] = ["assign_ipv4", "assign_ipv6", "ipv4_pools", "ipv6_pools"];

fn check(project: &Project, report: &mut ProjectReporter) {
    for document in project.documents.iter().filter(|document| is_configuration(document)) {
        let field = document.root().get("data").get(CNI_KEY);
        let text = field.as_str().filter(|text| !text.is_empty() && !placeholder::is_unfilled(text));
        let Some((text, placeholder)) = text.zip(PLACEHOLDER.as_ref()) else { continue };
        let filled = placeholder.replace_all(text, |found: &Captures<'_>| format!("{:<1$}", 0, found[0].len()));
        match serde_json::from_str::<Value>(&filled) {
            Ok(network) => {
                for (key, message) in faults(&Field::root(&network)) {
                    let finding = report.add(document, &field, message);
                    if let Some(offset) = text.find(&format!("\"{key}\"")) {
                        let line_start = text[..offset].rfind('\n').map_or(0, |at| at + 1);
                        finding.inside_text(text[..offset].matches('\n').count() + 1, offset - line_start + 1);
                    }
                }
            }
            Err(error) => {
                let cause = error.to_string();
                let cause = cause.split(" at line ").next().unwrap_or_default();
                let message = format!("the CNI configuration is not valid JSON: {cause}");
                report.add(document, &field, message).inside_text(error.line(), error.column());
            }
        }
    }
}

/// Each key of Calico's plugin that is wrong, and why.
fn faults<'a>(network: &Field<'a>) -> Vec<(&'a str, String)> {
    let mut faults = Vec::new();
    for plugin in
        network.get("plugins").items().chain([network.clone()]).filter(|plugin| plugin.get("type").is("calico"))
    {
        let ipam = plugin.get("ipam");
        let mut expect = |field: Field<'a>, is_fine: fn(&Value) -> bool, wanted: &str| {
            if let Some(value) = field.value().filter(|value| !is_fine(value)) {
                faults.push((field.name(), format!("`{}` takes {wanted}, and this is {}", field.name(), shown(value))));
            }
        };
        expect(plugin.get("mtu"), Value::is_i64, "a number without quotes");
        for key in &IPAM_KEYS[..2] {
            expect(ipam.get(key), |value| *value == "true" || *value == "false", "\"true\" or \"false\" in quotes");
        }
        for key in &IPAM_KEYS[2..] {
            let is_list = |value: &Value| value.as_array().is_some_and(|items| items.iter().all(Value::is_string));
            expect(ipam.get(key), is_list, "a list of pools' names or ranges");
        }
        if !ipam.get("type").is_set() {
            faults.push(("calico", "Calico's plugin has no `ipam` with a `type`, so pods get no address".to_owned()));
        } else if ipam.get("assign_ipv4").is("false") && !ipam.get("assign_ipv6").is_present() {
            faults.push(("assign_ipv4", "without `\"assign_ipv6\": \"true\"` pods get no address at all".to_owned()));
        }
        for (key, _) in plugin.entries().filter(|(key, _)| IPAM_KEYS.contains(key)) {
            faults.push((key, format!("the plugin reads `{key}` only under `ipam`")));
        }
        // Go reads a key in any letter case.
        for (key, _) in ipam.entries().filter(|(key, _)| !IPAM_KEYS.contains(&key.to_lowercase().as_str())) {
            let meant = nearest(key, IPAM_KEYS);
            faults.extend(meant.map(|meant| (key, format!("the plugin reads `{meant}`, and not {}", quoted(key)))));
        }
    }
    faults
}

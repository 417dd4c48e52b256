//! The CNI configuration in calico-config: JSON, except for one unquoted placeholder.

pub(crate) use calicogen_core::calico::manifest_install::CNI_KEY as KEY;
use serde_json::Value;

use crate::object::Object;

/// The installer on each node replaces this with `veth_mtu`.
pub(crate) const MTU: &str = "__CNI_MTU__";
/// What stands for the bare placeholder while the text is JSON.
const BARE_MTU: &str = r#""(the MTU)""#;
const IPAM: &str = r#""type": "calico-ipam""#;

pub(crate) fn parse(text: &str) -> Option<Value> {
    serde_json::from_str(&text.replace(MTU, BARE_MTU)).ok().filter(Value::is_object)
}

pub(crate) fn print(network: &Value) -> String {
    format!("{network:#}").replace(BARE_MTU, MTU)
}

/// The configuration with Calico's IPAM assigning these families. `None` if it does already, or uses another IPAM.
pub(crate) fn with_families(text: &str, v4: bool, v6: bool) -> Option<String> {
    let mut network = parse(text)?;
    let plugins = network.get_mut("plugins")?.as_array_mut()?;
    let ipam =
        plugins.iter_mut().filter_map(|plugin| plugin.get_mut("ipam")).find(|ipam| ipam["type"] == "calico-ipam")?;
    if (ipam["assign_ipv4"] != "false", ipam["assign_ipv6"] == "true") == (v4, v6) {
        return None;
    }
    ipam.set_entry("", "assign_ipv4", v6.then_some(if v4 { "true" } else { "false" }));
    ipam.set_entry("", "assign_ipv6", v6.then_some("true"));

    // The text keeps its form, unless the IPAM has other fields that this edit would lose.
    let fields = if v6 { format!(r#", "assign_ipv4": "{v4}", "assign_ipv6": "true""#) } else { String::new() };
    let edited = text.split_once(IPAM).map(|(before, rest)| {
        let old_fields = rest[..rest.find('}').unwrap_or(0)].trim_end();
        format!("{before}{IPAM}{fields}{}", &rest[old_fields.len()..])
    });
    Some(edited.filter(|edited| parse(edited).as_ref() == Some(&network)).unwrap_or_else(|| print(&network)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_family_is_added_beside_local_fields() {
        let text = r#"{"plugins": [{"mtu": __CNI_MTU__, "ipam": {"type": "calico-ipam", "ipv4_pools": ["a"]}}]}"#;
        assert_eq!(with_families(text, true, false), None);
        let dual = with_families(text, true, true).unwrap();
        assert!(dual.contains(r#""mtu": __CNI_MTU__"#), "{dual}");
        let ipam = parse(&dual).unwrap()["plugins"][0]["ipam"].take();
        assert_eq!((ipam["ipv4_pools"][0].as_str(), ipam["assign_ipv6"].as_str()), (Some("a"), Some("true")));
    }
}

//! keepalived's configuration for an ingress host.

use std::collections::BTreeMap;

use super::file::{File, HEADER, Reader};
use crate::paths;
use crate::site::{Host, Ingress};

pub(super) fn file(host: &Host, ingress: &Ingress, up: &str) -> File {
    let mut instance = String::new();
    for (keyword, value) in settings(host, ingress, up) {
        instance += &format!("    {}\n", format!("{keyword} {value}").trim_end());
    }
    instance += &block("unicast_peer", host.vrrp_peers().iter().map(ToString::to_string));
    instance += &block("virtual_ipaddress", [ingress.vip.to_string()]);
    // One instance announces one address family; an address of the other can only be listed as excluded, and then moves
    // with it.
    instance += &block("virtual_ipaddress_excluded", ingress.vip6.map(|vip| vip.to_string()));
    if let Some(password) = &ingress.password {
        instance += &block("authentication", ["auth_type PASS".to_owned(), format!("auth_pass {password}")]);
    }
    let content = format!(
        "{HEADER}\
global_defs {{
    script_user root
    enable_script_security
}}

vrrp_instance Nomad_Ingress {{
{instance}}}
"
    );
    File { path: paths::KEEPALIVED.to_owned(), content, secret: ingress.password.is_some(), reader: Reader::Keepalived }
}

/// The instance's one-line settings. The user's options replace ours.
fn settings(host: &Host, ingress: &Ingress, up: &str) -> BTreeMap<String, String> {
    let is_preferred = ingress.hosts.keys().next().is_some_and(|first| first == host.name);
    // keepalived ignores `nopreempt` on an instance that starts as master.
    let starts_as_master = is_preferred && !ingress.options.contains_key("nopreempt");
    let mut settings = vec![
        ("interface", host.uplink().unwrap_or("eth0").to_owned()),
        ("state", if starts_as_master { "MASTER" } else { "BACKUP" }.to_owned()),
        ("priority", if is_preferred { "100" } else { "99" }.to_owned()),
        ("virtual_router_id", ingress.router_id.to_string()),
    ];
    if !host.vrrp_peers().is_empty() {
        settings.push(("unicast_src_ip", host.own.address.to_string()));
    }
    // `up` looks whether the VIP is here, so the order in which these scripts finish does not matter.
    for event in ["notify_master", "notify_backup", "notify_fault", "notify_stop"] {
        settings.push((event, format!("\"{up}\"")));
    }
    settings.into_iter().map(|(keyword, value)| (keyword.to_owned(), value)).chain(ingress.options.clone()).collect()
}

fn block(name: &str, lines: impl IntoIterator<Item = String>) -> String {
    let body: String = lines.into_iter().map(|line| format!("        {line}\n")).collect();
    if body.is_empty() { body } else { format!("    {name} {{\n{body}    }}\n") }
}

//! Importing nomad_cni's files. They are written here from the recorded values, in the forms that the files may take.

use std::path::Path;

use calicogen_core::Diagnostic;
use calicogen_nomad::import::{Imported, Known, Root, import};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::recorded;

fn write(root: &Path, path: &str, content: &str) {
    std::fs::create_dir_all(root.join(path).parent().unwrap()).unwrap();
    std::fs::write(root.join(path), content).unwrap();
}

fn replace(root: &Path, path: &str, from: &str, to: &str) {
    let content = std::fs::read_to_string(root.join(path)).unwrap();
    assert!(content.contains(from));
    write(root, path, &content.replace(from, to));
}

fn write_network(root: &Path, name: &str, cidr: &str, old: &Value) {
    let (id, local) = (&old["vxlan_id"], &old["local"]);
    let (base, prefix) = cidr.split_once('/').unwrap();
    let (address, _) = old["bridge_address"].as_str().unwrap().split_once('/').unwrap();
    let settings =
        format!("# a comment\nvxlan_id={id}\nvxlan_ip=\"{address}\"\nvxlan_network='{base}'\nvxlan_netmask={prefix}\n");
    write(root, &format!("opt/cni/vxlan/unicast.d/{name}.conf"), &settings);
    let script = format!(
        "#!/bin/sh\nuplink=eth0\nip link set dev br{id} down\n\
         ip link add vx{id} type vxlan id $vxlan_id dev ${{uplink}} \\\n  dstport 4789 local {local}\n"
    );
    write(root, &format!("opt/cni/vxlan/unicast.d/{name}.sh"), &script);
    let peers = old["flood_to"].as_array().unwrap().iter();
    let flooding: String =
        peers.map(|peer| format!("bridge fdb append 00:00:00:00:00:00 dev vx{id} dst {peer}\n")).collect();
    write(root, &format!("opt/cni/vxlan/unicast-bridge-fdb.d/{name}-bridge-fdb.sh"), &flooding);
    if let Some(range) = old.get("ipam_range") {
        let plugins = json!([{"type": "loopback"}, {"type": "macvlan", "ipam": {"ranges": [[range]]}}]);
        let conflist = json!({"cniVersion": "1.0.0", "name": name, "plugins": plugins});
        write(root, &format!("opt/cni/config/{name}.conflist"), &conflist.to_string());
    }
}

/// A folder for each recorded host.
fn old_site() -> TempDir {
    let (site, case) = (TempDir::new().unwrap(), recorded("compiled_hosts"));
    for (host, networks) in case["output"].as_object().unwrap() {
        let root = site.path().join(host);
        write(&root, "opt/cni/params.conf", "vip=10.90.0.20\n");
        write(&root, "etc/facter/facts.d/nomad_cni_firewall_rule_order.yaml", "---\norder: '071'\n");
        for (name, old) in networks.as_object().unwrap() {
            write_network(&root, name, case["input"]["networks"][name].as_str().unwrap(), old);
        }
    }
    for (host, own, other) in [("ingress01", 21, 22), ("ingress02", 22, 21)] {
        let config = format!(
            "vrrp_instance Nomad_Ingress {{\n interface eth0\n virtual_router_id 47\n advert_int 3\n \
             unicast_src_ip 10.90.0.{own}\n unicast_peer {{\n 10.90.0.{other}\n }}\n \
             authentication {{\n auth_type PASS\n auth_pass 0123456789\n }}\n \
             virtual_ipaddress {{\n 10.90.0.20/24 dev eth0\n }}\n}}\n"
        );
        write(&site.path().join(host), "etc/keepalived/keepalived.conf", &config);
    }
    site
}

fn import_hosts(site: &TempDir, hosts: &[&str]) -> Result<Imported, Vec<Diagnostic>> {
    import(
        &hosts.iter().map(|host| Root { path: site.path().join(host), name: None }).collect::<Vec<_>>(),
        &Known::default(),
    )
}

#[test]
fn a_whole_site_keeps_every_address_id_and_mac() {
    let imported = import_hosts(&old_site(), &["nomad02", "ingress01", "nomad01", "ingress02"]).unwrap();
    assert_eq!(imported.warnings.len(), 1);
    assert!(imported.warnings[0].to_string().contains("cut-off"));

    let checked = crate::read(&imported.spec.to_yaml());
    assert_eq!(checked.warnings, []);
    for (name, networks) in recorded("compiled_hosts")["output"].as_object().unwrap() {
        let host = checked.host(name).unwrap();
        assert_eq!(host.endpoints.len(), 2);
        for end in host.endpoints {
            let old = &networks[&end.network.name];
            assert_eq!(json!([end.network.vni, end.local]), json!([old["vxlan_id"], old["local"]]));
            assert_eq!(json!([end.macs.bridge, end.macs.tunnel]), json!([old["bridge_mac"], old["vxlan_mac"]]));
            assert_eq!(json!(end.containers.map(|(_, slice)| slice.last)), old["ipam_range"]["rangeEnd"]);
            assert_eq!((end.uplink, end.has_shim()), (Some("eth0"), end.containers.is_some()));
        }
    }
    let ingress = checked.site.ingress.unwrap();
    assert_eq!((ingress.router_id, ingress.password.as_deref()), (47, Some("01234567")));
    assert_eq!(ingress.options["advert_int"], "3");
    assert_eq!((&*ingress.vip.to_string(), &*checked.site.firewall.order.jump), ("10.90.0.20/24", "070"));
}

#[test]
fn one_host_keeps_its_slot_and_its_peers() {
    let site = old_site();
    write(site.path(), "nomad02/etc/hostname", "second.example.com\n");
    replace(site.path(), "nomad02/opt/cni/vxlan/unicast.d/cni1.conf", "netmask=24", "netmask=255.255.255.0");
    let imported = import_hosts(&site, &["nomad02"]).unwrap();
    let spec = imported.spec.to_value();
    assert_eq!(spec["hosts"], json!({"second": {"address": "10.90.0.12", "slot": 1}}));
    assert_eq!(
        spec["networks"]["cni1"],
        json!({"cidr": "192.168.1.0/24", "slot_size": 126, "vni": 8365519, "peers": ["10.90.0.11"], "interface": "eth0"})
    );
    let about_peer = imported.warnings.iter().find(|warning| warning.message.contains("10.90.0.11"));
    assert_eq!(about_peer.unwrap().code, "nomad-import-gap");
}

#[test]
fn damaged_and_disagreeing_files_are_refused() {
    let settings = "nomad01/opt/cni/vxlan/unicast.d/cni1.conf";
    let conflist = "nomad01/opt/cni/config/cni1.conflist";
    for (path, from, to, expected) in [
        (conflist, "192.168.1.127", "192.168.1.85", "disagree on the slot size of `cni1`: `nomad01` has 84"),
        (conflist, "192.168.1.3", "192.168.1.9", "not a slot of 192.168.1.0/24"),
        (conflist, "}", "", "not JSON"),
        (settings, "8365519", "1", "disagree on the VXLAN id"),
        (settings, "netmask=24", "netmask=33", "nomad-import-conflict"),
        (settings, "vxlan_ip", "other", "`vxlan_ip` is missing"),
        ("nomad01/opt/cni/vxlan/unicast.d/cni1.sh", "dev br", "dev vxbr", "nomad-oldest-layout"),
    ] {
        let site = old_site();
        replace(site.path(), path, from, to);
        let errors = import_hosts(&site, &["nomad01", "nomad02"]).unwrap_err();
        assert!(errors.len() == 1 && errors[0].to_string().contains(expected), "{errors:?}");
    }
    let errors = import_hosts(&old_site(), &["nowhere"]).unwrap_err();
    assert!(errors[0].message.contains("no networks of nomad_cni"));
}

#[test]
fn what_the_files_do_not_show_can_be_given() {
    let site = old_site();
    for path in ["params.conf", "vxlan/unicast.d/cni1.sh", "vxlan/unicast.d/cni2.sh"] {
        std::fs::remove_file(site.path().join("nomad01/opt/cni").join(path)).unwrap();
    }
    let errors = format!("{:?}", import_hosts(&site, &["nomad01"]).unwrap_err());
    assert!(errors.contains("`--vip`") && errors.contains("`--address NAME=ADDRESS`"));

    let known = Known { addresses: [("a".into(), [10, 90, 0, 11].into())].into(), vip: "10.90.0.20/24".parse().ok() };
    let spec = import(&[Root { path: site.path().join("nomad01"), name: Some("a".into()) }], &known).unwrap().spec;
    assert_eq!((&*spec.hosts["a"].address, &*spec.ingress.unwrap().vip), ("10.90.0.11", "10.90.0.20/24"));
}

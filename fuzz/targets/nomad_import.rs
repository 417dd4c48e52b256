//! The files that nomad_cni leaves on a host. The input holds them in the order of `FILES`, with a line `%` between.

#![no_main]

use std::fs;

use calicogen::nomad::import::{Known, Root, import};

const FILES: [&str; 7] = [
    "opt/cni/vxlan/unicast.d/net.conf",
    "opt/cni/vxlan/unicast.d/net.sh",
    "opt/cni/vxlan/unicast-bridge-fdb.d/net-bridge-fdb.sh",
    "opt/cni/config/net.conflist",
    "opt/cni/params.conf",
    "etc/keepalived/keepalived.conf",
    "etc/facter/facts.d/nomad_cni_firewall_rule_order.yaml",
];

libfuzzer_sys::fuzz_target!(|text: &str| {
    let host = tempfile::tempdir().unwrap();
    for (file, content) in FILES.iter().zip(text.split("\n%\n")) {
        let path = host.path().join(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }
    let root = Root { path: host.path().to_owned(), name: Some("host".to_owned()) };
    if let Ok(imported) = import(&[root], &Known::default()) {
        imported.spec.to_yaml();
    }
});

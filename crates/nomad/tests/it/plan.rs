//! Pinning loses nothing and moves nothing.

use calicogen_nomad::plan::plan;

use crate::{files, read};

/// A spec before and after planning. What stands between `«` and `»` is inserted, and all else stays.
fn before_and_after(marked: &str) -> [String; 2] {
    [marked.split(['«', '»']).step_by(2).collect(), marked.replace(['«', '»'], "")]
}

#[track_caller]
fn assert_inserts(marked: &str) {
    let [before, after] = before_and_after(marked);
    assert_eq!(String::from_utf8(plan("nomad.yml", before.as_bytes()).unwrap().bytes).unwrap(), after);
    let again = plan("nomad.yml", after.as_bytes()).unwrap();
    assert_eq!((again.pins, again.bytes), (Vec::new(), after.into_bytes()));
}

const BLOCK: &str = "\
# Zürich, rack 4 ✓
---
hosts:
    # the old one
    nomad02:
        address: '10.90.0.12'   # bond0«
        slot: 1»
        public:
            - 10.90.0.0/24

    nomad01: { address: \"10.90.0.11\"«, slot: 0» }  # née nomad1
networks:
  cni1:
    cidr: 192.168.3.0/24
    slots: 8 # room to grow«
    slot_size: 31
    vni: 5199537»
# the end";

#[test]
fn comments_order_quotes_and_indentation_stay() {
    assert_inserts(BLOCK);
    assert_inserts(&BLOCK.replace('\n', "\r\n"));
    assert_inserts(&format!("\u{feff}{BLOCK}"));
}

#[test]
fn pinning_moves_nothing() {
    let [before, after] = before_and_after(BLOCK).map(|text| read(&text));
    assert_eq!(after.warnings, []);
    assert_eq!(files(&after, "nomad02"), files(&before, "nomad02"));
}

#[test]
fn utf16_stays_utf16() {
    let encode = |text: &str| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    let [before, after] = before_and_after(BLOCK).map(|text| encode(&text));
    assert_eq!(plan("nomad.yml", &before).unwrap().bytes, after);
}

#[test]
fn json_stays_json() {
    assert_inserts(
        r#"{
  "hosts": {
    "a": {
      "address": "10.90.0.11"«,
      "slot": 0»
    }
  },
  "networks": {"n": {"cidr": "192.168.3.0/24", "slots": 8«, "slot_size": 31, "vni": 5199537»}}
}"#,
    );
}

#[test]
fn anchors_and_merge_keys_stay() {
    assert_inserts(
        "\
hosts:
  a: &rack {address: 10.90.0.11, interface: &uplink bond0«, slot: 0»}
  b:
    address: 10.90.0.12«
    slot: 1»
    <<: *rack
  c: {address: 10.90.0.13«, slot: 2», interface: *uplink}
networks: {n: {cidr: 192.168.3.0/24, slot_size: 31, vni: 1}}
",
    );
}

#[test]
fn an_empty_key_gets_its_value() {
    let networks = "networks: {n: {cidr: 192.168.3.0/24, slot_size: 31, vni: 1}}\n";
    assert_inserts(&format!("hosts:\n  a:\n    slot:« 0» # to do\n    address: 10.90.0.11\n{networks}"));
    let planned =
        plan("nomad.yml", format!("hosts: {{a: {{slot: null, address: 10.90.0.11}}}}\n{networks}").as_bytes());
    assert!(planned.unwrap().bytes.starts_with(b"hosts: {a: {slot: 0, address"));
}

#[test]
fn newcomers_get_free_slots_and_ids() {
    assert_inserts(
        "\
hosts:
  b: {address: 10.90.0.12, slot: 0}
  d: {address: 10.90.0.14, slot: 2}
  c: {address: 10.90.0.13«, slot: 3»}
  a: {address: 10.90.0.11«, slot: 1»}
networks:
  new: {cidr: 10.2.5.0/24, slots: 8«, slot_size: 31, vni: 3269814»}
  old: {cidr: 10.0.237.0/24, slot_size: 31, vni: 3269813}
ingress:
  vip: 10.90.0.20/24«
  router_id: 214»
  hosts: {in: {address: 10.90.0.21}}
",
    );
}

#[test]
fn a_host_keeps_a_different_slot_in_each_network() {
    assert_inserts(
        "\
hosts:
  a: {address: 10.90.0.11«, slot: 0»}
  b: {address: 10.90.0.12«, slot: 1, network_slots: {two: 0}»}
networks:
  one: {cidr: 10.1.0.0/24, slot_size: 31, vni: 1}
  two: {cidr: 10.2.0.0/24, slot_size: 31, vni: 2, hosts: [b]}
",
    );
}

#[test]
fn a_pinned_size_refuses_more_slots_but_lets_the_subnet_grow() {
    let spec = |network| format!("hosts: {{a: {{address: 10.90.0.11, slot: 7}}}}\nnetworks: {{n: {{{network}}}}}");
    let refused = plan("nomad.yml", spec("cidr: 10.1.0.0/24, slots: 16, slot_size: 31").as_bytes()).unwrap_err();
    assert_eq!(refused[0].code, "nomad-network-full");
    let slice = |network| read(&spec(network)).site.networks[0].slice(7);
    assert_eq!(slice("cidr: 10.1.0.0/23, slots: 16, slot_size: 31"), slice("cidr: 10.1.0.0/24, slots: 8"));
}

#[test]
fn a_pin_that_an_anchor_would_carry_elsewhere_is_refused() {
    let spec = "\
hosts:
  a: {address: 10.90.0.11}
  b: &rack {address: 10.90.0.12}
  c: {<<: *rack, address: 10.90.0.13}
networks:
  one: {cidr: 10.1.0.0/24, slots: 8}
  two: {cidr: 10.2.0.0/24, slots: 8, hosts: [b]}
";
    let refused = plan("nomad.yml", spec.as_bytes()).unwrap_err();
    assert_eq!(refused[0].code, "nomad-cannot-pin");
    assert!(refused[0].help.as_ref().unwrap().contains("`hosts.c.slot: 2`"));
}

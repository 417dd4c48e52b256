//! Nomad hosts. The examples are Nomad specs, not inventories.

use super::rule::{INPUT_ERROR, LINT, Rule, rules};

const TWO_HOSTS: &str = "\
hosts:
  nomad01: {address: 10.90.0.11, slot: 0}
  nomad02: {address: 10.90.0.12, slot: 1}
networks:
  cni1: {cidr: 192.168.3.0/24, slots: 8}
";

const WITH_INGRESS: &str = "\
hosts:
  nomad01: {address: 10.90.0.11, slot: 0}
networks:
  cni1: {cidr: 192.168.3.0/24, slots: 8, attachment: macvlan}
ingress:
  vip: 10.90.0.20/24
  hosts:
    ingress01: {address: 10.90.0.21}
";

rules!(
    pub const UNKNOWN_NAME: Rule = Rule {
        code: "nomad-unknown-name",
        summary: "A host or network is named that the Nomad spec does not have.",
        explanation: "A network's `hosts`, a host's `network_slots`, the groups under `firewall.connect`, and the \
                      options `--host` and `--network` all take names as the spec writes them. Without `--host`, the \
                      machine's short hostname is used.",
        fires: "\
hosts:
  nomad01: {address: 10.90.0.11, slot: 0}
networks:
  cni1: {cidr: 192.168.3.0/24, slots: 8, hosts: [nomad1]}
",
        passes: "\
hosts:
  nomad01: {address: 10.90.0.11, slot: 0}
networks:
  cni1: {cidr: 192.168.3.0/24, slots: 8, hosts: [nomad01]}
",
        ..INPUT_ERROR
    };

    pub const OVERLAPPING_NETWORKS: Rule = Rule {
        code: "nomad-overlapping-networks",
        summary: "A container network shares addresses with another, or with the hosts' uplinks.",
        explanation: "A host has one route for each address, so traffic for one of the two would go to the other.",
        fires: "\
hosts:
  nomad01: {address: 10.90.0.11, slot: 0}
networks:
  cni1: {cidr: 192.168.0.0/22, slots: 8}
  cni2: {cidr: 192.168.3.0/24, slots: 8}
",
        passes: "\
hosts:
  nomad01: {address: 10.90.0.11, slot: 0}
networks:
  cni1: {cidr: 192.168.0.0/22, slots: 8}
  cni2: {cidr: 192.168.4.0/24, slots: 8}
",
        ..INPUT_ERROR
    };

    pub const ID_CLASH: Rule = Rule {
        code: "nomad-id-clash",
        summary: "Two container networks have the same VXLAN id.",
        explanation: "The id names a network's devices and tells its packets apart. Unless `vni` is set it is a hash \
                      of the subnet, so two subnets can meet by chance. `calicogen nomad plan` leaves the usual id to \
                      the network that is written first and gives the other a free one.",
        fires: "\
hosts:
  nomad01: {address: 10.90.0.11, slot: 0}
networks:
  cni1: {cidr: 10.0.237.0/24, slots: 8}
  cni2: {cidr: 10.2.5.0/24, slots: 8}
",
        passes: "\
hosts:
  nomad01: {address: 10.90.0.11, slot: 0}
networks:
  cni1: {cidr: 10.0.237.0/24, slots: 8}
  cni2: {cidr: 10.2.5.0/24, slots: 8, vni: 2}
",
        ..INPUT_ERROR
    };

    pub const SLOT_CLASH: Rule = Rule {
        code: "nomad-slot-clash",
        summary: "Two hosts have, or may have, the same slot in a container network.",
        explanation: "Each host hands out its slot's addresses without asking the others, so two containers would get \
                      the same one. While a network has `peers`, whose slots the spec does not know, no slot is picked \
                      automatically.",
        fires: "\
hosts:
  nomad01: {address: 10.90.0.11, slot: 0}
  nomad02: {address: 10.90.0.12, slot: 0}
networks:
  cni1: {cidr: 192.168.3.0/24, slots: 8}
",
        passes: TWO_HOSTS,
        ..INPUT_ERROR
    };

    pub const ADDRESS_CLASH: Rule = Rule {
        code: "nomad-address-clash",
        summary: "Two Nomad hosts, or a host and the virtual IP, have the same address.",
        explanation: "Tunnels end on these addresses, so only one of the two would ever get traffic.",
        fires: "\
hosts:
  nomad01: {address: 10.90.0.11, slot: 0}
  nomad02: {address: 10.90.0.11, slot: 1}
networks:
  cni1: {cidr: 192.168.3.0/24, slots: 8}
",
        passes: TWO_HOSTS,
        ..INPUT_ERROR
    };

    pub const NETWORK_FULL: Rule = Rule {
        code: "nomad-network-full",
        summary: "A container network has no room for a host, or for as many slots as it asks for.",
        explanation: "Three addresses of a subnet are reserved, and a slot needs at least three more. A network whose \
                      `slot_size` and `vni` are pinned can grow without moving an address: shorten its prefix, keep \
                      its first address, and raise `slots`.",
        fires: "\
hosts:
  nomad01: {address: 10.90.0.11, slot: 0}
  nomad02: {address: 10.90.0.12, slot: 1}
networks:
  cni1: {cidr: 192.168.3.0/24, slots: 1}
",
        passes: "\
hosts:
  nomad01: {address: 10.90.0.11, slot: 0}
  nomad02: {address: 10.90.0.12, slot: 1}
networks:
  cni1: {cidr: 192.168.3.0/24, slots: 2}
",
        ..INPUT_ERROR
    };

    pub const MACVLAN_WITHOUT_INGRESS: Rule = Rule {
        code: "nomad-macvlan-without-ingress",
        summary: "A network has macvlan containers, and the spec has no ingress.",
        explanation: "The gateway of a macvlan container is the subnet's first address, which the active ingress host \
                      owns. With the bridge attachment each host is the gateway of its own containers.",
        fires: "\
hosts:
  nomad01: {address: 10.90.0.11, slot: 0}
networks:
  cni1: {cidr: 192.168.3.0/24, slots: 8, attachment: macvlan}
",
        passes: WITH_INGRESS,
        ..INPUT_ERROR
    };

    pub const AGENT_AS_INGRESS: Rule = Rule {
        code: "nomad-agent-as-ingress",
        summary: "An ingress host is also an agent, or has Nomad installed.",
        explanation: "An ingress host's tunnels end on the virtual IP, and its devices go away when the address moves. \
                      Containers on it would lose their network each time.",
        fires: "\
hosts:
  nomad01: {address: 10.90.0.11, slot: 0}
networks:
  cni1: {cidr: 192.168.3.0/24, slots: 8, attachment: macvlan}
ingress:
  vip: 10.90.0.20/24
  hosts:
    nomad01: {address: 10.90.0.21}
",
        passes: WITH_INGRESS,
        ..INPUT_ERROR
    };

    pub const UNPINNED: Rule = Rule {
        code: "nomad-unpinned",
        summary: "A host's addresses would move when another host is added or removed.",
        explanation: "Hosts without a `slot` take the free slots in name order, and a network without `slots` is \
                      divided among the hosts that it has. Running containers keep their addresses when a range moves, \
                      and another host then hands out the same ones. `calicogen nomad plan` writes today's values into \
                      the spec.",
        fires: "\
hosts:
  nomad01: {address: 10.90.0.11}
  nomad02: {address: 10.90.0.12}
networks:
  cni1: {cidr: 192.168.3.0/24, slots: 8}
",
        passes: TWO_HOSTS,
        ..LINT
    };

    pub const CONNECT_WITHOUT_ROUTE: Rule = Rule {
        code: "nomad-connect-without-route",
        summary: "Two container networks are connected, and a host that carries one does not carry the other.",
        explanation: "With the bridge attachment a container's own host routes for it, and a host has routes only to \
                      the networks that it carries. Its containers can neither reach the other network nor answer it.",
        fires: "\
hosts:
  nomad01: {address: 10.90.0.11, slot: 0}
  nomad02: {address: 10.90.0.12, slot: 1}
networks:
  web: {cidr: 192.168.3.0/24, slots: 8}
  db: {cidr: 192.168.4.0/24, slots: 8, hosts: [nomad01]}
firewall: {cut_off: true, connect: [[web, db]]}
",
        passes: "\
hosts:
  nomad01: {address: 10.90.0.11, slot: 0}
  nomad02: {address: 10.90.0.12, slot: 1}
networks:
  web: {cidr: 192.168.3.0/24, slots: 8}
  db: {cidr: 192.168.4.0/24, slots: 8}
firewall: {cut_off: true, connect: [[web, db]]}
",
        ..LINT
    };

    pub const UNVERIFIED_PLUGINS: Rule = Rule {
        code: "nomad-unverified-plugins",
        summary: "The CNI plugins come over plain HTTP, and no sha256 is given.",
        explanation: "Without `plugins.sha256` the archive is checked against the checksum file beside it. Over plain \
                      HTTP, whoever can replace one can replace both, and the plugins run as root.",
        fires: "\
hosts: {}
networks: {}
plugins: {base_url: 'http://mirror.example.com/cni'}
",
        passes: "\
hosts: {}
networks: {}
plugins: {base_url: 'https://mirror.example.com/cni'}
",
        ..LINT
    };

    pub const CNI_VERSION: Rule = Rule {
        code: "nomad-cni-version",
        summary: "The CNI plugins of the spec do not speak a network's `cni_proto_version`.",
        explanation: "No container could start with it, so the conflist gets the nearest version that they do speak. \
                      The firewall plugin needs 0.4.0 or later. 1.0.0 needs the plugins 1.0.1, and 1.1.0 the plugins \
                      1.6.0.",
        fires: "\
hosts: {}
networks: {web: {cidr: 192.168.3.0/24, slots: 8, cni_proto_version: 1.1.0}}
",
        passes: "\
hosts: {}
networks: {web: {cidr: 192.168.3.0/24, slots: 8, cni_proto_version: 1.1.0}}
plugins: {version: 1.6.0}
",
        ..LINT
    };

    pub const CANNOT_PIN: Rule = Rule {
        code: "nomad-cannot-pin",
        summary: "`nomad plan` found no safe place in the file for a key.",
        explanation: "The plan inserts keys into the text and reads the result back. If that says anything but the old \
                      spec and the new keys, as when an anchor carries a key to another host, the file is left as it \
                      was.",
        ..INPUT_ERROR
    };

    pub const OLDEST_LAYOUT: Rule = Rule {
        code: "nomad-oldest-layout",
        summary: "A host still has the `vxbr` devices of nomad_cni 0.9.1 or earlier.",
        explanation: "Containers hang on those bridges, and cannot be moved to new ones while they run. Drain the \
                      host, stop nomad_cni's timers and `cni-id@` units, delete the `vxbr` devices and their VXLAN \
                      devices, and run again.",
        ..INPUT_ERROR
    };

    pub const OLD_TIMERS: Rule = Rule {
        code: "nomad-old-timers",
        summary: "A timer of nomad_cni is still enabled.",
        explanation: "`cni-up.timer` recreates the bridges, which cuts running containers off, and `cni-purge.timer` \
                      deletes devices and conflists that it does not know. Run `systemctl disable --now` on both.",
        ..LINT
    };

    pub const IMPORT_CONFLICT: Rule = Rule {
        code: "nomad-import-conflict",
        summary: "The files of nomad_cni lack a value, or hosts disagree about one.",
        explanation: "The import reads each address from the hosts' own files. Hosts disagree when Puppet has run on \
                      only some of them since a host was added. Let it run everywhere, or drain the host that differs \
                      and leave it out.",
        ..INPUT_ERROR
    };

    pub const IMPORT_GAP: Rule = Rule {
        code: "nomad-import-gap",
        summary: "The imported spec needs something that the files of nomad_cni do not show.",
        explanation: "They do not hold the slots of hosts that were not imported, the uplink's MTU, or the firewall's \
                      switches. nomad_cni's cut-off isolated nothing, so turning on `firewall.cut_off` blocks traffic \
                      that has always passed.",
        ..LINT
    };

    pub const DRIFT: Rule = Rule {
        code: "nomad-drift",
        summary: "A device, address, route, peer entry or firewall rule of a host differs from the spec.",
        explanation: "`calicogen nomad up` mends it in place. The timer runs that command too.",
        ..INPUT_ERROR
    };

    pub const NO_ANSWER: Rule = Rule {
        code: "nomad-no-answer",
        summary: "Another host does not answer through a container network.",
        explanation: "`calicogen nomad check` pings each other host's address inside each network, with a small packet \
                      and a full-size one. No answer to either means that the host is down, lacks this host in its \
                      spec, or that the tunnel's UDP port is filtered. An answer to the small one alone means that the \
                      path between the hosts carries less than the spec's `mtu`.",
        ..INPUT_ERROR
    };

    pub const HOST_CONFLICT: Rule = Rule {
        code: "nomad-host-conflict",
        summary: "Something on the host that calicogen did not make keeps a network from matching the spec.",
        explanation: "calicogen changes only its own devices, routes and rules, and never cuts off a running \
                      container. The message names what is in the way. Other networks are still brought up.",
        ..INPUT_ERROR
    };

    pub const STILL_IN_USE: Rule = Rule {
        code: "nomad-still-in-use",
        summary: "A network that has left the spec still has containers on this host.",
        explanation: "Its devices stay until the last container is gone, and the next `calicogen nomad up` then \
                      removes them. `calicogen nomad down --network NAME` removes them at once. Its firewall rules are \
                      already gone, so those containers have neither NAT nor the cut-off.",
        ..LINT
    };

    pub const FIREWALLD_FLUSH: Rule = Rule {
        code: "nomad-firewalld-flush",
        summary: "The cut-off is kept in iptables on a host where firewalld runs.",
        explanation: "firewalld flushes iptables when it starts or reloads, and the networks then reach each other \
                      until the next `calicogen nomad up`. It leaves the table of `firewall.provider: nftables` alone.",
        ..LINT
    };
);

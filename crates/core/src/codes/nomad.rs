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
        summary: "A name refers to a host or network that the Nomad spec does not have.",
        explanation: "A network's `hosts`, a host's `network_slots`, the groups under `firewall.connect`, and the \
                      options `--host` and `--network` all take names as the spec writes them. Without `--host`, the \
                      machine's hostname is used: in full if the spec has it so, and otherwise up to its first dot.",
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
        summary: "A container network overlaps another one, or contains the address of a host.",
        explanation: "A host has one route for each address, so traffic for one of the two would go to the other. Give \
                      each network a `cidr` of its own, outside the hosts' addresses.",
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
        explanation: "The VXLAN id keeps the networks' traffic apart, and is part of their devices' names. Unless \
                      `vni` is set, it is a hash of the subnet, so two subnets can get the same id by chance. Give the \
                      newer network its own `vni`. `calicogen nomad plan` picks a free one for the network that has no \
                      `vni`, or if neither has one, for the later of the two in the spec.",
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
        explanation: "A slot is the part of a network's addresses that one host hands out, so two containers would get \
                      the same address. If one of the hosts has no containers yet, remove its `slot`, and let \
                      `calicogen nomad plan` pick a free one. A host that has containers must keep its `slot`: give it \
                      another for this network under `network_slots`. If the network has `peers`, the spec does not \
                      know their slots, so none is picked: list the peers under `hosts` with their slots, or set a \
                      slot that you know is free.",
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
        explanation: "The VXLAN tunnels end on these addresses, so only one of the two would get any traffic. Give \
                      each host, and the virtual IP, its own address.",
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
        explanation: "Each host needs a slot, which is its share of the network's addresses. Three addresses of the \
                      subnet are reserved, and each slot needs at least three. If `slot_size` and `vni` are set, the \
                      network can grow without moving any address: shorten the prefix of `cidr`, keep its first \
                      address, and raise `slots`.",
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
        explanation: "A macvlan container's gateway is the subnet's first address, which belongs to the active ingress \
                      host, so these containers would have none. Add an `ingress` section, or use `attachment: \
                      bridge`, with which each host is the gateway of its own containers.",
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
        summary: "An ingress host is also listed under `hosts`, or has Nomad installed.",
        explanation: "An ingress host's tunnels end on the virtual IP, and its network devices are removed whenever \
                      that address moves to another host. Containers on it would lose their network each time. Use \
                      hosts without Nomad as ingress hosts, and list them only under `ingress.hosts`.",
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
        explanation: "Hosts without a `slot` take the free slots in name order, and a network with neither `slots` nor \
                      `slot_size` is divided among the hosts that it has. Running containers keep their addresses when \
                      a range moves, and another host then hands out the same ones. Run `calicogen nomad plan`, which \
                      writes the current values into the spec. Before the first container starts, set `slots` to the \
                      most hosts that the network will have.",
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
        summary: "`firewall.connect` joins two container networks, and a host is in only one of them.",
        explanation: "With `attachment: bridge` each host routes the traffic of its own containers, and it has routes \
                      only to the networks that it is in. So its containers can neither reach the other network nor \
                      answer it. Add the host to the other network's `hosts`.",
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
        explanation: "Without `plugins.sha256` the archive is checked against a checksum file from the same server. \
                      Over plain HTTP, anyone who can replace the archive can replace that file too, and the plugins \
                      run as root. Set `plugins.sha256`, or use HTTPS.",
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
        summary: "The CNI plugins in the spec do not support a network's `cni_proto_version`.",
        explanation: "No container could start with that version, so calicogen writes the nearest supported one into \
                      the CNI configuration. Leave `cni_proto_version` out, or change `plugins.version`. CNI version \
                      1.0.0 needs the plugins 1.0.1 or later, and 1.1.0 needs 1.6.0 or later. The firewall plugin \
                      supports no CNI version below 0.4.0.",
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
        summary: "`nomad plan` cannot add its keys to the spec without changing something else.",
        explanation: "`nomad plan` inserts keys such as `slot` and `vni` into the file's text, and checks that nothing \
                      else has changed. That check failed, for example because a YAML anchor would copy a key to \
                      another host, so the file was left as it was. Add the keys that the finding lists by hand.",
        ..INPUT_ERROR
    };

    pub const OLDEST_LAYOUT: Rule = Rule {
        code: "nomad-oldest-layout",
        summary: "A host still has the `vxbr` devices of nomad_cni 0.9.1 or earlier.",
        explanation: "Containers are attached to those bridges, and cannot be moved to new ones while they run. Drain \
                      the host, stop nomad_cni's timers and `cni-id@` units, delete the `vxbr` devices and their VXLAN \
                      devices, and run again.",
        ..INPUT_ERROR
    };

    pub const OLD_TIMERS: Rule = Rule {
        code: "nomad-old-timers",
        summary: "A timer of nomad_cni is still enabled.",
        explanation: "`cni-up.timer` recreates the bridges, which cuts running containers off, and `cni-purge.timer` \
                      deletes devices and CNI configuration files that it does not know. Run `systemctl disable --now` \
                      on both.",
        ..LINT
    };

    pub const IMPORT_CONFLICT: Rule = Rule {
        code: "nomad-import-conflict",
        summary: "The files of nomad_cni lack a value, or hosts disagree about one.",
        explanation: "The import reads each address from the hosts' own files. If a value is missing, copy the file \
                      that the finding names; a host's address and the virtual IP can also be given with `--address` \
                      and `--vip`. Hosts disagree when Puppet has run on only some of them since a host was added. Let \
                      it run everywhere, or drain the host that differs and leave it out.",
        ..INPUT_ERROR
    };

    pub const IMPORT_GAP: Rule = Rule {
        code: "nomad-import-gap",
        summary: "The imported spec needs something that the files of nomad_cni do not show.",
        explanation: "Those files do not hold the slots or VRRP settings of hosts that were not imported, the MTU of \
                      the hosts' network, or the firewall settings. Add what the finding names to the spec by hand. \
                      Take care with `firewall.cut_off`: under nomad_cni that setting blocked nothing, so turning it \
                      on now blocks traffic between networks that has always passed. First list the networks that talk \
                      to each other under `firewall.connect`.",
        ..LINT
    };

    pub const DRIFT: Rule = Rule {
        code: "nomad-drift",
        summary: "A device, address, route, peer entry or firewall rule of a host differs from the spec.",
        explanation: "Run `calicogen nomad up`, which repairs it in place. The systemd timer runs that command too.",
        ..INPUT_ERROR
    };

    pub const NO_ANSWER: Rule = Rule {
        code: "nomad-no-answer",
        summary: "Another host does not answer through a container network.",
        explanation: "`calicogen nomad check` pings every other host's address in each network, with a small packet \
                      and a full-size one. If neither is answered, that host is down, its spec lacks this host, or the \
                      tunnel's UDP port is blocked: run the check there too. If only the small one is answered, the \
                      path between the hosts has a smaller MTU than the spec's `mtu`, so lower that.",
        ..INPUT_ERROR
    };

    pub const HOST_CONFLICT: Rule = Rule {
        code: "nomad-host-conflict",
        summary: "Something on the host that calicogen did not make keeps a network from matching the spec.",
        explanation: "calicogen changes only its own devices, routes and rules, and never cuts off a running \
                      container. The message names what is in the way: remove or change that, and run `calicogen nomad \
                      up` again. If running containers are in the way, drain the host first. Other networks are still \
                      brought up.",
        ..INPUT_ERROR
    };

    pub const STILL_IN_USE: Rule = Rule {
        code: "nomad-still-in-use",
        summary: "A network was removed from the spec, and still has containers on this host.",
        explanation: "Stop the jobs that use the network, and the next `calicogen nomad up` removes its devices. \
                      `calicogen nomad down --network NAME` removes them at once. The network's firewall rules are \
                      already gone, so those containers have no NAT, and `firewall.cut_off` no longer isolates them.",
        ..LINT
    };

    pub const FIREWALLD_FLUSH: Rule = Rule {
        code: "nomad-firewalld-flush",
        summary: "`firewall.cut_off` uses iptables on a host where firewalld runs.",
        explanation: "firewalld flushes iptables when it starts or reloads, and the networks can then reach each other \
                      until the next `calicogen nomad up`. Set `firewall.provider: nftables`, whose rules firewalld \
                      leaves alone.",
        ..LINT
    };
);

//! What `up` and `check` find on a running host.

use calicogen_core::check::Rule;

use super::{ERROR, WARNING};

pub(crate) const DRIFT: Rule = Rule {
    code: "nomad-drift",
    summary: "A device, address, route, peer entry or firewall rule of a host differs from the spec.",
    explanation: "`calicogen nomad up` mends it in place. The timer runs that command too.",
    ..ERROR
};

pub(crate) const NO_ANSWER: Rule = Rule {
    code: "nomad-no-answer",
    summary: "Another host does not answer through a container network.",
    explanation: "`calicogen nomad check` pings each other host's address inside each network, with a small packet and \
                  a full-size one. No answer to either means that the host is down, lacks this host in its spec, or \
                  that the tunnel's UDP port is filtered. An answer to the small one alone means that the path \
                  between the hosts carries less than the spec's `mtu`.",
    ..ERROR
};

pub(crate) const HOST_CONFLICT: Rule = Rule {
    code: "nomad-host-conflict",
    summary: "Something on the host that calicogen did not make keeps a network from matching the spec.",
    explanation: "calicogen changes only its own devices, routes and rules, and never cuts off a running container. \
                  The message names what is in the way. Other networks are still brought up.",
    ..ERROR
};

pub(crate) const STILL_IN_USE: Rule = Rule {
    code: "nomad-still-in-use",
    summary: "A network that has left the spec still has containers on this host.",
    explanation: "Its devices stay until the last container is gone, and the next `calicogen nomad up` then removes them. \
                  `calicogen nomad down --network NAME` removes them at once. Its firewall rules are already gone, so \
                  those containers have neither NAT nor the cut-off.",
    ..WARNING
};

pub(crate) const FIREWALLD_FLUSH: Rule = Rule {
    code: "nomad-firewalld-flush",
    summary: "The cut-off is kept in iptables on a host where firewalld runs.",
    explanation: "firewalld flushes iptables when it starts or reloads, and the networks then reach each other until \
                  the next `calicogen nomad up`. It leaves the table of `firewall.provider: nftables` alone.",
    ..WARNING
};

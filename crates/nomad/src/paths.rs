//! Where things are on a host.

/// calicogen itself, unless the caller says otherwise.
pub const PROGRAM: &str = "/usr/local/bin/calicogen";
/// The pinned spec that the units hand to `up`.
pub const SPEC: &str = "/etc/calicogen/nomad.yml";
/// The rules, with the iptables provider.
pub const IPTABLES_RULES: &str = "/etc/calicogen/nomad.rules";
/// The rules, with the nftables provider.
pub const NFTABLES_RULES: &str = "/etc/calicogen/nomad.nft";
/// The service that runs `up`.
pub const SERVICE: &str = "/etc/systemd/system/calicogen-nomad.service";
/// The timer that repeats it.
pub const TIMER: &str = "/etc/systemd/system/calicogen-nomad.timer";
/// keepalived's configuration.
pub const KEEPALIVED: &str = "/etc/keepalived/keepalived.conf";
/// Our part of the Nomad agent's configuration.
pub const NOMAD_CONFIG: &str = "/etc/nomad.d/calicogen.hcl";
/// The folder of the conflists.
pub const CONFLISTS: &str = "/opt/cni/config";
/// The folder of the CNI plugins.
pub const PLUGINS: &str = "/opt/cni/bin";
/// Where host-local keeps its leases: where nomad_cni's live ones are, and cleared by a reboot.
pub const LEASES: &str = "/run/cni/ipam-state";
/// Where libcni remembers which devices it made for each container.
pub const CNI_RESULTS: &str = "/var/lib/cni/results";

# @summary Sets up container networks on a Nomad agent or an ingress host.
#
# Describe the site in `spec`, or with `hosts`, `networks` and the parameters of the module nomad_cni. A parameter
# that is set overrides `spec`. The settings are checked while the catalog compiles.
#
# `$calicogen::nomad::host_networks` holds the agent's `host_network` blocks, in the form that Nomad's JSON takes.
#
# @param spec
#   A Nomad spec, as a hash or as the text of the file that `calicogen nomad plan` keeps.
# @param host
#   This node's name in the spec.
# @param hosts
#   The members by name, each with its `address` and, for an agent, its `slot`. This takes the place of PuppetDB.
# @param networks
#   The networks, with the parameters of `nomad_cni::vxlan::v4` and `nomad_cni::ingress::vxlan::v4`.
# @param attachment
#   How containers join. The default is `macvlan` if a parameter gives a virtual IP, as in nomad_cni, else `bridge`.
# @param vip_cidr
#   The ingress hosts' virtual IP with its prefix length, or an IPv4 and an IPv6 one.
# @param vip_address
#   The older name of `vip_cidr`.
# @param agent_list
#   The names among `hosts` that are agents. The default is all that are not ingress hosts.
# @param agent_regex
#   Like `agent_list`, by pattern.
# @param ingress_list
#   The names among `hosts` that are ingress hosts.
# @param ingress_regex
#   Like `ingress_list`, by pattern.
# @param interface
#   The uplink. The default is the device that has the host's address; for keepalived it is `eth0`.
# @param mtu
#   The uplink's MTU, if not 1500.
# @param install_dependencies
#   Whether to install iproute2, and iptables or nftables. A module that declares them too must come first.
# @param keep_vxlan_up_timer_interval
#   How often the networks are repaired, if not every minute.
# @param keep_vxlan_up_timer_unit
#   The unit of that interval, if not `minutes`.
# @param manage_firewall_nat
#   Whether traffic from containers to the outside is masqueraded. It is by default.
# @param manage_firewall_vxlan
#   Whether tunnel traffic is taken from members only. Without `spec` the default is nomad_cni's, `false`.
# @param cni_cut_off
#   Whether traffic between networks is dropped. Unlike nomad_cni's switch of this name, it works.
# @param cni_connect
#   Groups of networks that reach each other despite the cut-off: each is one `cni_array` of `nomad_cni::cni_connect`.
# @param firewall_rule_order
#   The number that the rules sort by among those of puppetlabs-firewall, if not `050`.
# @param firewall_provider
#   `iptables`, which is the default, `nftables` or `none`.
# @param cni_version
#   The release of the CNI plugins, if not 1.4.0.
# @param cni_base_url
#   A mirror of the plugins' release downloads, or a folder.
# @param cni_sha256
#   The archive's digest by architecture. Without it, the release's own checksum file is used.
# @param keepalived_custom_options
#   More keywords for keepalived's `vrrp_instance`.
# @param keepalived_pkg_ensure
#   The `ensure` of the keepalived package.
# @param vrrp_router_id
#   The VRRP router id. Without `spec` the default follows from the environment's name, as in nomad_cni.
# @param vrrp_password
#   The VRRP password, of up to 8 characters.
# @param manage_services
#   Whether to enable the units and keepalived, and to reload Nomad. Turn it off where systemd does not run.
# @param nomad_service
#   The unit to reload when a conflist or the plugins change.
#
# @example From a spec file
#   class { 'calicogen::nomad':
#     spec => file('profile/nomad.yml'),
#   }
class calicogen::nomad (
  Optional[Calicogen::Document] $spec = undef,
  String[1] $host = $facts['networking']['hostname'],
  Hash[String[1], Hash] $hosts = {},
  Hash[String[1], Calicogen::Nomad::Network] $networks = {},
  Optional[Enum['bridge', 'macvlan']] $attachment = undef,
  Optional[Calicogen::Nomad::Vip] $vip_cidr = undef,
  Optional[Calicogen::Nomad::Vip] $vip_address = undef,
  Array[String[1]] $agent_list = [],
  Optional[Variant[String[1], Regexp]] $agent_regex = undef,
  Array[String[1]] $ingress_list = [],
  Optional[Variant[String[1], Regexp]] $ingress_regex = undef,
  Optional[String[1]] $interface = undef,
  Optional[Integer] $mtu = undef,
  Boolean $install_dependencies = true,
  Optional[Integer] $keep_vxlan_up_timer_interval = undef,
  Optional[String[1]] $keep_vxlan_up_timer_unit = undef,
  Optional[Boolean] $manage_firewall_nat = undef,
  Optional[Boolean] $manage_firewall_vxlan = undef,
  Optional[Boolean] $cni_cut_off = undef,
  Optional[Array[Array[String[1]]]] $cni_connect = undef,
  Optional[String[1]] $firewall_rule_order = undef,
  Optional[Variant[String[1], Array[String[1], 1]]] $firewall_provider = undef,
  Optional[String[1]] $cni_version = undef,
  Optional[String[1]] $cni_base_url = undef,
  Optional[Hash[String[1], Calicogen::Sha256]] $cni_sha256 = undef,
  Optional[Hash[String[1], ScalarData]] $keepalived_custom_options = undef,
  String[1] $keepalived_pkg_ensure = 'present',
  Optional[Integer] $vrrp_router_id = undef,
  Optional[Variant[String[1], Sensitive[String[1]]]] $vrrp_password = undef,
  Boolean $manage_services = true,
  String[1] $nomad_service = 'nomad',
) {
  include calicogen
  contain calicogen::nomad::parameters

  $wanted = calicogen::nomad_host([$spec, $calicogen::nomad::parameters::as_spec], $host, {
      'class_parameters' => $calicogen::nomad::parameters::for_calicogen,
      'program'          => $calicogen::binary,
      'devices'          => $facts.get('networking.interfaces', {}).keys,
      'has_nomad'        => $facts['calicogen_has_nomad'],
  }).unwrap
  $host_networks = $wanted['host_networks'].map |$network| {
    Hash([[$network['name'], $network - 'name']])
  }

  contain calicogen::nomad::install
  contain calicogen::nomad::config
  calicogen::binary_check { $title: } -> Class['calicogen::nomad::install']
  Class['calicogen', 'calicogen::nomad::install'] -> Class['calicogen::nomad::config']

  if $manage_services {
    contain calicogen::nomad::service
    Class['calicogen::nomad::config'] -> Class['calicogen::nomad::service']
  }
}

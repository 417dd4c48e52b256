# @summary Gives the parameters of `calicogen::nomad` their names in a Nomad spec. What is not set stays `undef`.
#
# @api private
class calicogen::nomad::parameters {
  $hosts = $calicogen::nomad::hosts
  $networks = $calicogen::nomad::networks
  $has_spec = $calicogen::nomad::spec =~ NotUndef

  # nomad_cni names the ingress hosts in its class and again in each network.
  $class_ingress = calicogen::nomad::select($hosts.keys, $calicogen::nomad::ingress_list, $calicogen::nomad::ingress_regex, [])
  $network_ingress = $networks.values.map |$network| {
    calicogen::nomad::select($hosts.keys, $network['ingress_list'], $network['ingress_regex'], [])
  }
  $ingress_names = flatten($class_ingress, $network_ingress).unique
  $others = $hosts.keys - $ingress_names
  $agent_names = calicogen::nomad::select($others, $calicogen::nomad::agent_list, $calicogen::nomad::agent_regex, $others)

  $class_vips = flatten($calicogen::nomad::vip_cidr, $calicogen::nomad::vip_address).filter |$given| { $given =~ String }
  # A network's `ingress_vip` may be a DNS name, which only ever stood for the class's address.
  $network_vips = $networks.values.map |$network| { $network['ingress_vip'] }.filter |$given| { $given =~ Pattern[/\A[\d.]+\z/] }
  $vips = $class_vips + $network_vips
  $has_vip = $vips.any |$given| { $given !~ /:/ }

  # calicogen checks these, and gives them their names in a spec. It gets the hosts that a pattern picks, not the pattern.
  $for_calicogen = {
    'hosts'        => $hosts,
    'agent_list'   => $agent_names,
    'ingress_list' => $ingress_names,
    'vips'         => $vips,
    'networks'     => Hash($networks.map |$key, $network| {
        $agents = calicogen::nomad::select($agent_names, $network['agent_list'], $network['agent_regex'], undef)
        [$key, $network - ['agent_regex', 'ingress_regex'] + { 'agent_list' => $agents }]
    }),
  }

  $interval = $calicogen::nomad::keep_vxlan_up_timer_interval
  $unit = $calicogen::nomad::keep_vxlan_up_timer_unit

  # A host has one provider. Several are joined into a name that calicogen refuses, with the choices.
  $provider = $calicogen::nomad::firewall_provider.then |$given| { flatten($given).unique.join(' and ') }

  $as_spec = {
    'attachment'      => $calicogen::nomad::attachment.lest || { if $has_vip { 'macvlan' } },
    'interface'       => $calicogen::nomad::interface,
    'mtu'             => $calicogen::nomad::mtu,
    'repair_interval' => if $interval or $unit { "${interval.lest || { 1 }} ${unit.lest || { 'minutes' }}" },
    'ingress'         => {
      'router_id'   => $calicogen::nomad::vrrp_router_id,
      'environment' => if $has_vip and !$has_spec { getvar('environment') },
      'password'    => $calicogen::nomad::vrrp_password,
      'options'     => $calicogen::nomad::keepalived_custom_options,
    },
    'firewall'        => {
      'provider'   => $provider,
      'nat'        => $calicogen::nomad::manage_firewall_nat,
      'vxlan'      => $calicogen::nomad::manage_firewall_vxlan.lest || { unless $has_spec { false } },
      'cut_off'    => $calicogen::nomad::cni_cut_off,
      'connect'    => $calicogen::nomad::cni_connect,
      'rule_order' => $calicogen::nomad::firewall_rule_order,
    },
    'plugins'         => {
      'version'  => $calicogen::nomad::cni_version,
      'base_url' => $calicogen::nomad::cni_base_url,
      'sha256'   => $calicogen::nomad::cni_sha256,
    },
  }
}

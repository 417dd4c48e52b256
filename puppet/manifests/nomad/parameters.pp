# @summary Gives the parameters of `calicogen::nomad` their names in a Nomad spec. What is not set stays `undef`.
#
# @api private
class calicogen::nomad::parameters {
  $hosts = $calicogen::nomad::hosts
  $networks = $calicogen::nomad::networks
  $has_spec = $calicogen::nomad::spec =~ NotUndef

  $ingress_names = $networks.values.reduce(
    calicogen::nomad::select($hosts.keys, $calicogen::nomad::ingress_list, $calicogen::nomad::ingress_regex, [])
  ) |$names, $network| {
    $names + calicogen::nomad::select($hosts.keys, $network['ingress_list'], $network['ingress_regex'], [])
  }.unique
  $others = $hosts.keys - $ingress_names
  $agent_names = calicogen::nomad::select($others, $calicogen::nomad::agent_list, $calicogen::nomad::agent_regex, $others)

  # A network's `ingress_vip` may be a DNS name, which only ever stood for the class's address.
  $given_vips = [$calicogen::nomad::vip_cidr, $calicogen::nomad::vip_address].flatten.filter |$vip| { $vip }
  $network_vips = $networks.values.map |$network| { $network['ingress_vip'] }.filter |$vip| { $vip =~ Pattern[/\A[\d.]+\z/] }
  [$vips6, $vips] = [true, false].map |$is_v6| { ($given_vips + $network_vips).filter |$vip| { (':' in $vip) == $is_v6 } }
  if $vips.map |$vip| { $vip.split('/')[0] }.unique.length > 1 {
    fail("calicogen::nomad takes one virtual IP, but vip_cidr, vip_address and ingress_vip give ${vips.unique.join(' and ')}")
  }

  $interval = [$calicogen::nomad::keep_vxlan_up_timer_interval, $calicogen::nomad::keep_vxlan_up_timer_unit]

  $as_spec = {
    'hosts'           => Hash($agent_names.map |$member| { [$member, calicogen::nomad::member($hosts, $member)] }),
    'networks'        => $networks.reduce({}) |$all, $pair| {
      [$key, $network] = $pair
      $cni_name = $network['cni_name'].lest || { $key }
      if $cni_name in $all.keys {
        fail("calicogen::nomad has two networks with the cni_name '${cni_name}'")
      }
      $all + {
        $cni_name => {
          'cidr'              => $network['network'],
          'slots'             => $network['min_networks'],
          'slot_size'         => $network['slot_size'],
          'vni'               => $network['vni'],
          'peers'             => $network['peers'],
          'attachment'        => $network['attachment'],
          'interface'         => $network['iface'],
          'learning'          => $network['nolearning'].then |$off| { !$off },
          'cni_proto_version' => $network['cni_proto_version'],
          'hosts'             => calicogen::nomad::select($agent_names, $network['agent_list'], $network['agent_regex'], undef),
        },
      }
    },
    'attachment'      => $calicogen::nomad::attachment.lest || { $vips[0].then |$vip| { 'macvlan' } },
    'interface'       => $calicogen::nomad::interface,
    'mtu'             => $calicogen::nomad::mtu,
    'repair_interval' => if $interval.any |$part| { $part } { "${interval[0].lest || { 1 }} ${interval[1].lest || { 'minutes' }}" },
    'ingress'         => {
      'vip'         => $vips[0],
      'vip6'        => $vips6[0],
      'hosts'       => Hash($ingress_names.map |$member| { [$member, calicogen::nomad::member($hosts, $member)] }),
      'router_id'   => $calicogen::nomad::vrrp_router_id,
      'environment' => if $vips[0] and !$has_spec { getvar('environment') },
      'password'    => $calicogen::nomad::vrrp_password,
      'options'     => $calicogen::nomad::keepalived_custom_options,
    },
    'firewall'        => {
      'provider'   => $calicogen::nomad::firewall_provider.then |$provider| { [$provider].flatten.unique.join(' and ') },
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

# @summary One network of `calicogen::nomad`, with the parameters of nomad_cni's defined types.
#
# * `network`: the subnet. `min_networks`: how many slots it has. `cni_name`: its name, if not its key.
# * `agent_list`, `agent_regex`: which agents carry it, if not all.
# * `ingress_vip`, `ingress_list`, `ingress_regex`: the site's one ingress, if the class does not give it.
# * `iface`, `nolearning`, `cni_proto_version`: the uplink, the tunnel's learning, and the conflist's version.
# * `slot_size`, `vni`, `peers`, `attachment`: as in a Nomad spec.
type Calicogen::Nomad::Network = Struct[{
    'network'                     => String[1],
    Optional['cni_name']          => Optional[String[1]],
    Optional['min_networks']      => Optional[Integer],
    Optional['agent_list']        => Array[String[1]],
    Optional['agent_regex']       => Optional[Variant[String[1], Regexp]],
    Optional['ingress_vip']       => Optional[String[1]],
    Optional['ingress_list']      => Array[String[1]],
    Optional['ingress_regex']     => Optional[Variant[String[1], Regexp]],
    Optional['iface']             => Optional[String[1]],
    Optional['nolearning']        => Boolean,
    Optional['cni_proto_version'] => String[1],
    Optional['slot_size']         => Integer,
    Optional['vni']               => Integer,
    Optional['peers']             => Array[String[1]],
    Optional['attachment']        => Enum['bridge', 'macvlan'],
}]

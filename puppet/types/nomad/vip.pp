# @summary A virtual IP with its prefix length, or an IPv4 and an IPv6 one in either order.
type Calicogen::Nomad::Vip = Variant[String[1], Array[String[1], 1, 2]]

# @summary Hands kubeinstall's Calico step to calicogen. It replaces kubeinstall's manifests/install/calico.pp.
class kubeinstall::install::calico ( # lint:ignore:autoloader_layout
  $version = $kubeinstall::calico_version, $node_name = $kubeinstall::node_name, $mtu = $kubeinstall::calico_mtu,
  $calicoctl = $kubeinstall::install_calicoctl, $operator = $kubeinstall::install_calico_operator,
  $cidr = $kubeinstall::pod_network_cidr, $operator_version = undef, $api_server_name = undef,
  $installation_name = undef, $installation_registry = undef, $block_size = undef, $encapsulation = undef,
  $nat_outgoing = undef, $kubeconfig = undef, $ip_autodetection_cidrs = undef,
) {
  $names = [
    'version', 'node_name', 'mtu', 'calicoctl', 'operator', 'cidr', 'operator_version', 'api_server_name',
    'installation_name', 'installation_registry', 'block_size', 'encapsulation', 'nat_outgoing', 'kubeconfig',
    'ip_autodetection_cidrs',
  ]
  class { 'calicogen::install': * => Hash($names.map |$name| { [$name, getvar($name)] }) }
  contain calicogen::install
}

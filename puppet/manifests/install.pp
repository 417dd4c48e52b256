# @summary Installs or upgrades Calico, and keeps it as described.
#
# Takes every parameter of `kubeinstall::install::calico`, with the same defaults. The settings are checked while
# the catalog compiles, and a changed one reaches the cluster in the next run.
#
# @param version
#   The Calico version, with or without a leading `v`. It replaces a `version` in `inventory`.
# @param node_name
#   Nothing is written until this node is registered. `false` on a machine that is not a node.
# @param mtu
#   The MTU of the pods' interfaces. Without it, Calico detects one.
# @param calicoctl
#   Whether to install calicoctl and its configuration.
# @param operator
#   Whether to install with the Tigera operator, or from the plain manifest.
# @param operator_version
#   Has no effect: each Calico version has one operator version. Accepted so that existing data keeps working.
# @param api_server_name
#   The name of the APIServer. The operator serves only `default`.
# @param installation_name
#   The name of the Installation. The operator serves only `default`.
# @param installation_registry
#   The registry of every image, the operator's included.
# @param block_size
#   The prefix length of the blocks that nodes take from the pool.
# @param cidr
#   The pool's addresses. While this and the pool's three other parameters keep their defaults, a cluster that has
#   other pools does not get this one.
# @param encapsulation
#   The pool's encapsulation.
# @param nat_outgoing
#   Whether traffic that leaves the pool is masqueraded.
# @param kubeconfig
#   The kubeconfig file, for calicoctl too.
# @param ip_autodetection_cidrs
#   The ranges in which to look for each node's IPv4 address.
# @param inventory
#   Everything else: more pools, BGP, policies. It is merged over the parameters above, hashes deeply. A list
#   replaces the one below it, so `ip_pools` here replaces the pool above. It is checked while the catalog
#   compiles, so it can hold nothing Deferred.
# @param lookup_key
#   A key of Hiera that holds more of the inventory. `calicogen::lookup` merges all its levels, and the result is
#   added as a `calicogen::fragment` of order 0.
# @param apply_only
#   Whether to apply only the inventory, and leave Calico itself to another installer, such as kubespray.
# @param inventory_name
#   Who owns the applied objects; the title of the `calicogen_inventory` resource.
# @param context
#   The kubeconfig's context, if not its current one.
# @param allow
#   The guards to lift, such as `encapsulation`.
# @param prune
#   Whether to remove the objects that `inventory` no longer holds.
# @param wait
#   Whether every run waits until Calico is ready, and fails if it does not become so.
# @param backup
#   A file on the node in which a run that changes something first saves what `calicogen rollback` needs to undo it.
# @param atomic
#   Whether a run undoes itself when a write or `wait` fails. An upgrade of Calico is never undone.
# @param timeout
#   The limit on each wait, in seconds.
# @param source
#   A mirror's URL, or a folder on the node, for Calico's manifests.
# @param sha256
#   The digest of the main manifest, or of each by file name, for a version newer than calicogen knows.
# @param calicoctl_source
#   A mirror's URL, or a folder on the node, for calicoctl.
# @param calicoctl_sha256
#   The digest of calicoctl. Without it, its line in the release's `SHA256SUMS` is used.
# @param calicoctl_path
#   Where calicoctl is installed.
# @param config_dir
#   The folder of `calicoctl.cfg`.
# @param custom_resources_path
#   With the operator: where a copy of the rendered manifests is kept.
#
# @example
#   class { 'calicogen::install':
#     version  => '3.31.7',
#     operator => true,
#     cidr     => '10.244.0.0/16',
#   }
class calicogen::install (
  Calicogen::ExactVersion $version = '3.29.2',
  Variant[String[1], Boolean[false]] $node_name = $facts['networking']['fqdn'],
  Optional[Integer] $mtu = undef,
  Boolean $calicoctl = true,
  Boolean $operator = false,
  Optional[String] $operator_version = undef,
  String[1] $api_server_name = 'default',
  String[1] $installation_name = 'default',
  String[1] $installation_registry = 'quay.io/',
  Integer $block_size = 26,
  String[1] $cidr = '172.16.0.0/16',
  Calicogen::Encapsulation $encapsulation = 'VXLANCrossSubnet',
  Enum['Enabled', 'Disabled'] $nat_outgoing = 'Enabled',
  Calicogen::Path $kubeconfig = '/etc/kubernetes/admin.conf',
  Array[String[1]] $ip_autodetection_cidrs = [],
  Calicogen::Inventory $inventory = {},
  Optional[String[1]] $lookup_key = undef,
  Boolean $apply_only = false,
  String[1] $inventory_name = 'calico',
  Optional[String[1]] $context = undef,
  Array[String[1]] $allow = [],
  Boolean $prune = false,
  Boolean $wait = false,
  Optional[Calicogen::Path] $backup = undef,
  Boolean $atomic = false,
  Integer[1] $timeout = 300,
  Optional[String[1]] $source = undef,
  Optional[Variant[Calicogen::Sha256, Hash[String[1], Calicogen::Sha256]]] $sha256 = undef,
  Optional[String[1]] $calicoctl_source = $source,
  Optional[Calicogen::Sha256] $calicoctl_sha256 = undef,
  Calicogen::Path $calicoctl_path = '/usr/local/bin/calicoctl',
  Calicogen::Path $config_dir = '/etc/calico',
  Calicogen::Path $custom_resources_path = '/etc/kubernetes/calico-custom-resources.yaml',
) {
  include calicogen
  $binary_check = calicogen::binary_check { $title:
    before => [Calicogen_inventory[$inventory_name], File[$config_dir]],
  }

  # calicogen makes the Installation of these.
  $parameters = {
    'version'                => $version,
    'operator'               => $operator,
    'apply_only'             => $apply_only,
    'api_server_name'        => $api_server_name,
    'installation_name'      => $installation_name,
    'installation_registry'  => $installation_registry,
    'mtu'                    => $mtu,
    'block_size'             => $block_size,
    'cidr'                   => $cidr,
    'encapsulation'          => $encapsulation,
    'nat_outgoing'           => $nat_outgoing,
    'ip_autodetection_cidrs' => $ip_autodetection_cidrs,
  }

  if $operator {
    # kubeadm makes this folder, and other modules declare it, so it cannot be a file resource here.
    $folder = $custom_resources_path.regsubst('[^/]*\z', '')
    exec { 'calicogen-custom-resources-folder':
      command => ['/bin/mkdir', '-p', $folder],
      creates => $folder,
      require => $binary_check,
    }
    -> file { $custom_resources_path:
      ensure    => file,
      mode      => '0600',
      show_diff => false,
      require   => Calicogen_inventory[$inventory_name],
    }
  }

  if $lookup_key {
    calicogen::fragment { "calicogen::install ${lookup_key}":
      inventory => calicogen::lookup($lookup_key),
      order     => 0,
      target    => $inventory_name,
    }
  }

  calicogen::with_fragments($inventory_name) |$whole| {
    if $operator {
      File[$custom_resources_path] { content => calicogen::to_yaml($whole, { 'class_parameters' => $parameters }) }
    } else {
      calicogen::validate($whole, { 'class_parameters' => $parameters })
    }
  }

  $mode = $operator ? { true => 'operator', false => 'manifest' }
  calicogen_inventory { $inventory_name:
    inventory        => $inventory,
    install          => $mode,
    class_parameters => $parameters,
    kubeconfig       => $kubeconfig,
    context          => $context,
    allow            => $allow,
    prune            => $prune,
    wait             => $wait,
    backup           => $backup,
    atomic           => $atomic,
    timeout          => $timeout,
    source           => $source,
    sha256           => $sha256,
    wait_for_node    => if $node_name { $node_name },
  }

  file { $config_dir:
    ensure => directory,
    owner  => 'root',
    group  => 'root',
    mode   => '0700',
  }

  if $calicoctl {
    contain calicogen::install::calicoctl
    $binary_check -> Class['calicogen::install::calicoctl']
  }
}

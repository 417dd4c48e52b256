# @summary Installs the tools, and the CNI plugins or keepalived.
#
# @api private
class calicogen::nomad::install {
  $wanted = $calicogen::nomad::wanted

  if $calicogen::nomad::install_dependencies {
    $wanted['tools'].each |$tool| {
      $package = if $tool == 'iproute2' and $facts['os']['family'] == 'RedHat' { 'iproute' } else { $tool }
      unless defined(Package[$package]) {
        package { $package:
          ensure => present,
        }
      }
      Package[$package] -> Class['calicogen::nomad::config']
    }
  }

  if $wanted['role'] == 'agent' {
    calicogen_cni_plugins { '/opt/cni/bin':
      release => $wanted['plugins'],
    }
  } else {
    package { 'keepalived':
      ensure => $calicogen::nomad::keepalived_pkg_ensure,
    }
  }
}

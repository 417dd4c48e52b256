# @summary Installs the calicogen binary on a node.
#
# The module's functions and resource types find their own copy. This one is for people and for services.
#
# @param binary
#   Where to install it.
# @param source
#   Where to take it from. The default is the module's own binary for the node's platform. If the module has
#   none, as in a checkout, `binary` is left for a package to provide.
#
# @example
#   include calicogen
class calicogen (
  Calicogen::Path $binary = '/usr/local/bin/calicogen',
  Optional[String[1]] $source = undef,
) {
  $bundled = "calicogen/${calicogen::platform()}/calicogen"

  $has_binary = $source or find_file($bundled)
  $advice = @("END"/L)
    This copy of the module has no binary for ${calicogen::platform()}: deploy one that was built for it, \
    set calicogen::source, or install ${binary} yourself and have its folder in PATH
    |- END

  if $has_binary {
    file { $binary:
      ensure    => file,
      source    => $source.lest || { "puppet:///modules/${bundled}" },
      owner     => 'root',
      group     => 'root',
      mode      => '0755',
      backup    => false,
      show_diff => false,
    }
  } else {
    warning($advice)
  }
}

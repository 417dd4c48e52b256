# frozen_string_literal: true

require_relative '../../../puppet_x/calicogen/function'

# @summary Checks a Nomad spec and returns what one host needs.
#
# An error fails the catalog, and a warning goes to the log. The class `calicogen::nomad` is built on this.
Puppet::Functions.create_function(:'calicogen::nomad_host') do
  # @param spec A Nomad spec as a hash or as YAML text, or a list of them that merges in order.
  # @param host The host, as the spec names it.
  # @param node Where calicogen is on the host, its network devices, and whether it has Nomad.
  #   `calicogen::nomad` adds its `class_parameters`.
  # @return Its `role`, `files`, `folders`, `tools`, `plugins` and `host_networks`; Sensitive if any input is.
  # @example
  #   $networks = calicogen::nomad_host(file('profile/nomad.yml'), 'nomad01')['host_networks']
  dispatch :nomad_host do
    param 'Variant[Hash, String, Array, Sensitive]', :spec
    param 'String[1]', :host
    optional_param 'Hash[Enum[program, devices, has_nomad, class_parameters], Any]', :node
    return_type 'Variant[Hash, Sensitive[Hash]]'
  end

  def nomad_host(spec, host, node = {})
    PuppetX::Calicogen::Function.result('nomad_host', node.merge('spec' => spec, 'host' => host))
  end
end

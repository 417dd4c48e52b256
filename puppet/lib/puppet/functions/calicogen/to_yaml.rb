# frozen_string_literal: true

require_relative '../../../puppet_x/calicogen/function'

# @summary Checks an inventory and returns its manifests as one YAML stream.
#
# An error fails the catalog, and a warning goes to the log.
Puppet::Functions.create_function(:'calicogen::to_yaml') do
  # @param inventory What the network should be.
  # @param options The `release` to check against, rule codes to `ignore`, or another `binary` to run.
  #   `calicogen::install` adds its `class_parameters`.
  # @return What `calicogen render` prints; Sensitive if any part of the inventory is.
  # @example
  #   file { '/etc/kubernetes/calico.yaml':
  #     content => calicogen::to_yaml({ 'installation' => {}, 'api_server' => true }),
  #   }
  dispatch :to_yaml do
    param 'Variant[Hash, Array, String, Sensitive]', :inventory
    optional_param 'Hash[Enum[release, ignore, binary, class_parameters], Optional[Variant[String, Array, Hash]]]',
                   :options
    return_type 'Variant[String, Sensitive[String]]'
  end

  def to_yaml(inventory, options = {})
    PuppetX::Calicogen::Function.result('to_yaml', options.merge('inventory' => inventory))
  end
end

# frozen_string_literal: true

require_relative '../../../puppet_x/calicogen/function'

# @summary Checks an inventory and returns its manifests.
#
# An error fails the catalog, and a warning goes to the log.
Puppet::Functions.create_function(:'calicogen::render') do
  # @param inventory What the network should be.
  # @param options The `release` to check against, rule codes to `ignore`, or another `binary` to run.
  # @return The manifests; Sensitive if any part of the inventory is.
  # @example
  #   $manifests = calicogen::render({ 'installation' => { 'calico_network' => { 'mtu' => 1440 } } })
  dispatch :render do
    param 'Variant[Hash, Array, String, Sensitive]', :inventory
    optional_param 'Hash[Enum[release, ignore, binary], Optional[Variant[String, Array[String]]]]', :options
    return_type 'Variant[Array[Hash], Sensitive[Array[Hash]]]'
  end

  def render(inventory, options = {})
    PuppetX::Calicogen::Function.result('render', options.merge('inventory' => inventory))
  end
end

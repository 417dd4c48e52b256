# frozen_string_literal: true

require_relative '../../../puppet_x/calicogen/function'

# @summary Lists the container images that a cluster pulls, for a mirror.
#
# The inventory's registry, image path and prefix are applied.
Puppet::Functions.create_function(:'calicogen::images') do
  # @param inventory The inventory, with its `version`.
  # @param options The `release` to check against, rule codes to `ignore`, or another `binary` to run.
  # @return Image references; Sensitive if any part of the inventory is.
  # @example
  #   $images = calicogen::images({ 'version' => '3.31.7', 'installation' => {} })
  dispatch :images do
    param 'Variant[Hash, Array, String, Sensitive]', :inventory
    optional_param 'Hash[Enum[release, ignore, binary], Optional[Variant[String, Array[String]]]]', :options
    return_type 'Variant[Array[String], Sensitive[Array[String]]]'
  end

  def images(inventory, options = {})
    PuppetX::Calicogen::Function.result('images', options.merge('inventory' => inventory))
  end
end

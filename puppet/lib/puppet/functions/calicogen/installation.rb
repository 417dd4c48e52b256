# frozen_string_literal: true

require_relative '../../../puppet_x/calicogen/function'

# @summary Checks the settings of the operator's Installation and returns it as a hash.
#
# An error fails the catalog, and a warning goes to the log.
Puppet::Functions.create_function(:'calicogen::installation') do
  # @param settings The `installation` section of an inventory.
  # @param options The `release` to check against, rule codes to `ignore`, or another `binary` to run.
  # @return The Installation; Sensitive if any setting is.
  # @example
  #   calicogen::installation({ 'calico_network' => { 'ip_pools' => [{ 'cidr' => '10.244.0.0/16' }] } })
  dispatch :installation do
    optional_param 'Variant[Hash, Sensitive[Hash]]', :settings
    optional_param 'Hash[Enum[release, ignore, binary], Optional[Variant[String, Array[String]]]]', :options
    return_type 'Variant[Hash, Sensitive[Hash]]'
  end

  def installation(settings = {}, options = {})
    PuppetX::Calicogen::Function.result('section', options.merge('section' => 'installation', 'settings' => settings))
  end
end

# frozen_string_literal: true

require_relative '../../../puppet_x/calicogen/function'

# @summary Checks the settings of the operator's APIServer and returns it as a hash.
#
# An error fails the catalog, and a warning goes to the log.
Puppet::Functions.create_function(:'calicogen::api_server') do
  # @param settings The `api_server` section of an inventory.
  # @param options The `release` to check against, rule codes to `ignore`, or another `binary` to run.
  # @return The APIServer; Sensitive if any setting is.
  # @example
  #   calicogen::api_server({})
  dispatch :api_server do
    optional_param 'Variant[Hash, Sensitive[Hash]]', :settings
    optional_param 'Hash[Enum[release, ignore, binary], Optional[Variant[String, Array[String]]]]', :options
    return_type 'Variant[Hash, Sensitive[Hash]]'
  end

  def api_server(settings = {}, options = {})
    PuppetX::Calicogen::Function.result('section', options.merge('section' => 'api_server', 'settings' => settings))
  end
end

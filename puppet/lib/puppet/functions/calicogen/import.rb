# frozen_string_literal: true

require_relative '../../../puppet_x/calicogen/function'

# @summary Returns the shortest inventory that renders these manifests.
Puppet::Functions.create_function(:'calicogen::import') do
  # @param manifests Manifests, as hashes or as YAML text.
  # @param options The `release` to check against, rule codes to `ignore`, or another `binary` to run.
  # @return The inventory; Sensitive if any part of the manifests is.
  # @example
  #   $inventory = calicogen::import(file('profile/custom-resources.yaml'))
  dispatch :import do
    param 'Variant[Hash, Array, String, Sensitive]', :manifests
    optional_param 'Hash[Enum[release, ignore, binary], Optional[Variant[String, Array[String]]]]', :options
    return_type 'Variant[Hash, Sensitive[Hash]]'
  end

  def import(manifests, options = {})
    PuppetX::Calicogen::Function.result('import', options.merge('inventory' => manifests))
  end
end

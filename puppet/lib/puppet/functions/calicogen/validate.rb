# frozen_string_literal: true

require_relative '../../../puppet_x/calicogen/function'

# @summary Fails the catalog if the cluster would refuse these manifests.
#
# Manifests and inventories are checked together. Warnings go to the log.
Puppet::Functions.create_function(:'calicogen::validate') do
  # @param manifests Manifests and inventories, as hashes or as YAML text.
  # @param options The `release` to check against, rule codes to `ignore`, or another `binary` to run.
  #   `calicogen::install` adds its `class_parameters`.
  # @return The warnings, with the fields that `calicogen validate -o json` prints.
  # @example
  #   calicogen::validate(file('profile/calico-policies.yaml'))
  dispatch :validate do
    param 'Variant[Hash, Array, String, Sensitive]', :manifests
    optional_param 'Hash[Enum[release, ignore, binary, class_parameters], Optional[Variant[String, Array, Hash]]]',
                   :options
    return_type 'Array[Hash]'
  end

  def validate(manifests, options = {})
    PuppetX::Calicogen::Function.warnings('validate', options.merge('inventory' => manifests))
  end
end

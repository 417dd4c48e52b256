# frozen_string_literal: true

require_relative '../../../puppet_x/calicogen/function'

# @summary Fails the catalog if the cluster would refuse these manifests.
#
# Manifests and inventories are checked together. Warnings go to the log.
Puppet::Functions.create_function(:'calicogen::validate') do
  # @param manifests Manifests and inventories, as hashes or as YAML text.
  # @param options The release to check against, and the rules to switch off.
  # @return The warnings.
  # @example
  #   calicogen::validate(file('profile/calico-policies.yaml'))
  dispatch :validate do
    param 'Calicogen::Inventory', :manifests
    optional_param 'Calicogen::Options', :options
    return_type 'Array[Calicogen::Diagnostic]'
  end

  def validate(manifests, options = {})
    PuppetX::Calicogen::Function.warnings('validate', options.merge('inventory' => manifests))
  end
end

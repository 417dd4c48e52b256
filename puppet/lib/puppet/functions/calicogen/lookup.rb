# frozen_string_literal: true

require_relative '../../../puppet_x/calicogen/function'

# @summary Merges an inventory from every level of the hierarchy, by calicogen's rules.
#
# Hashes merge deeply, and a higher level's list or `false` replaces what lies below. The `merge` in `lookup_options`
# has no effect here.
Puppet::Functions.create_function(:'calicogen::lookup', Puppet::Functions::InternalFunction) do
  # @param key A key of Hiera, without dots. At each level it holds an inventory as a hash, or a list of those.
  # @param default What to return if no level has the key. Without it, that fails the catalog.
  # @return One inventory; Sensitive if any part of it is.
  # @example
  #   calicogen_inventory { 'policies':
  #     inventory => calicogen::lookup('profile::calico::policies'),
  #   }
  dispatch :lookup do
    scope_param
    param 'Pattern[/\A[^.]+\z/]', :key
    optional_param 'Optional[Hash]', :default
    return_type 'Variant[Hash, Sensitive[Hash]]'
  end

  def lookup(scope, key, default = nil)
    levels = PuppetX::Calicogen::Hierarchy.values(scope, key)
    return default || raise(Puppet::Error, "no level of the hierarchy has the key '#{key}'") if levels.nil?

    lowest_first = levels.is_a?(Array) ? levels.reverse : levels.class.new(levels.unwrap.reverse)
    PuppetX::Calicogen::Function.result('merge', 'inventory' => lowest_first)
  end
end

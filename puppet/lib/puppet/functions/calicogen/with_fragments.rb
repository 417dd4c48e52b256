# frozen_string_literal: true

require_relative '../../../puppet_x/calicogen/fragments'

# @summary Has the catalog's fragments added to their inventories, when all else is evaluated.
#
# @api private
Puppet::Functions.create_function(:'calicogen::with_fragments', Puppet::Functions::InternalFunction) do
  # @param title The title of a `calicogen_inventory`.
  # @param block Is called then, with all that this resource will apply.
  # @return Nothing.
  dispatch :with_fragments do
    scope_param
    param 'String[1]', :title
    optional_block_param 'Callable[1, 1]', :block
    return_type 'Undef'
  end

  def with_fragments(scope, title, &block)
    fragments = PuppetX::Calicogen::Fragments.adapt(scope.compiler)
    fragments.when_added(title, scope.resource, &block) if block
    nil
  end
end

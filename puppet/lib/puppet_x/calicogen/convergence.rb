# frozen_string_literal: true

require 'puppet/property/ensure'

module PuppetX
  module Calicogen
    # An `ensure` that calicogen decides: a dry run says whether the resource is in sync, and what would change.
    #
    # The provider has `plan` and `converge`, which both return a result with `changed` and `summary`.
    class Convergence < Puppet::Property::Ensure
      def retrieve
        provider.plan['changed'] ? :different : should
      end

      def sync
        @outcome = provider.converge
        nil
      end

      # This is all that `--noop` shows of the change.
      def is_to_s(current) # rubocop:disable Naming/PredicateName
        current == :different ? "'different' (#{provider.plan['summary']})" : super
      end

      def change_to_s(_current, _wanted)
        @outcome['summary']
      end
    end
  end
end

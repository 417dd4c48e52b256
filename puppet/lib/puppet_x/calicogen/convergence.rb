# frozen_string_literal: true

require 'puppet/property/ensure'

module PuppetX
  module Calicogen
    # An `ensure` that calicogen decides: a dry run says whether the resource is in sync, and what would change.
    #
    # @see Provider
    class Convergence < Puppet::Property::Ensure
      def retrieve
        if provider.plan['changed']
          log_diff
          :different
        else
          provider.when_in_sync
          should
        end
      end

      def sync
        @outcome = provider.converge
        nil
      end

      # Before Puppet 8.9, this is all that `--noop` shows of the change.
      def is_to_s(current) # rubocop:disable Naming/PredicateName
        current == :different ? "'different' (#{provider.plan['summary']})" : super
      end

      # From Puppet 8.9 this is also asked under `--noop`, when there is only the plan.
      def change_to_s(_current, _wanted)
        (@outcome || provider.plan)['summary']
      end

      private

      def log_diff
        return unless Puppet[:show_diff] && resource.parameter(:show_diff)&.value

        diff = provider.diff
        resource.send(resource[:loglevel], diff) if diff
      end
    end
  end
end

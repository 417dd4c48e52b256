# frozen_string_literal: true

require 'puppet/parameter/boolean'
require 'puppet/parameter/path'
require_relative 'convergence'
require_relative 'request'

module PuppetX
  module Calicogen
    # Mixed into the module's resource types, so that any of their parameters may be Sensitive.
    #
    # Each type still declares its own parameters, because Puppet Strings reads only the type's file.
    module Type
      # A parameter that is a whole number of seconds.
      class Seconds < Puppet::Parameter
        def unsafe_validate(value)
          raise ArgumentError, "#{name} must be a whole number of seconds" unless value.to_s.match?(/\A\d+\z/)
        end

        def unsafe_munge(value)
          value.to_i
        end
      end

      # Puppet validates the parameters before it says which of them were Sensitive.
      def initialize(resource)
        @given_as_sensitive = resource.is_a?(Puppet::Resource) ? resource.sensitive_parameters : []
        super
      end

      # @return [Boolean] whether a parameter's value must stay out of messages
      def secret?(name)
        @given_as_sensitive.include?(name)
      end

      # @return [Object] a parameter's value, in the Sensitive wrapper that Puppet took off it, if any
      def as_given(name)
        return self[name] unless secret?(name)

        Puppet::Pops::Types::PSensitiveType::Sensitive.new(self[name])
      end

      protected

      # Puppet itself can only redact a property, and warns about a parameter.
      def set_sensitive_parameters(names) # rubocop:disable Naming/AccessorMethodName
        @given_as_sensitive = names | deferred_texts
        super(names & [:ensure])
      end

      private

      # The parameters that are Deferred as a whole, less those whose type holds no secret. See {Request.lazy?}.
      def deferred_texts
        texts = parameters.reject { |_, each| each.is_a?(Seconds) || each.is_a?(Puppet::Parameter::Boolean) }
        texts.select { |_, parameter| Request.lazy?(parameter.value) }.keys
      end
    end
  end
end

# frozen_string_literal: true

require_relative 'library'

module PuppetX
  module Calicogen
    # One request made of Puppet values. Whatever was Sensitive is named to the library, which keeps it
    # out of its messages.
    class Request
      # Puppet 8 evaluates a Deferred just before its resource, and takes the Sensitive wrapper off the result and
      # off every Deferred argument. So any such value may be a secret, or be made of one, and counts as Sensitive.
      #
      # @return [Boolean] whether this is a Deferred that is yet to be evaluated
      def self.lazy?(value)
        defined?(Puppet::Pops::Evaluator::DeferredValue) && value.is_a?(Puppet::Pops::Evaluator::DeferredValue)
      end

      # @param operation [String] an operation of the JSON protocol
      # @param fields [Hash{String => Object}]
      def initialize(operation, fields)
        @operation = operation
        @sensitive = false
        @secrets = []
        @fields = fields.transform_values { |value| reveal(value, false) }
      end

      # @return [Boolean] whether any value was Sensitive
      def sensitive?
        @sensitive
      end

      # @param client [Calicogen::Client]
      # @param more [Hash{String => Object}] plain fields for this one call
      # @return [Calicogen::Answer]
      def send_to(client, more = {})
        client.call(@operation, @fields.merge(more, 'secrets' => @secrets.uniq), method(:refuse))
      end

      private

      def reveal(value, secret)
        case value
        when Hash then value.transform_values { |item| reveal(item, secret) }
        when Array then value.map { |item| reveal(item, secret) }
        when Puppet::Pops::Types::PSensitiveType::Sensitive then reveal_secret(value.unwrap)
        else Request.lazy?(value) ? reveal_secret(value.resolve) : note(value, secret)
        end
      end

      def reveal_secret(value)
        @sensitive = true
        reveal(value, true)
      end

      def note(value, secret)
        @secrets << value.to_s if secret && (value.is_a?(String) || value.is_a?(Numeric)) && value != ''
        value
      end

      def refuse(value)
        raise ::Calicogen::Plain::Refusal, reason_to_refuse(value)
      end

      def reason_to_refuse(value)
        if value == :default
          '`default` is not a value; quote it, or leave it out'
        elsif Puppet::Pops::Types::TypeFactory.deferred.instance?(value)
          'a Deferred has no value until the agent runs; defer the whole call, or give it to a `calicogen_inventory`'
        else
          type = Puppet::Pops::Types::TypeCalculator.infer(value).simple_name
          "a value of type #{type} has no form in a manifest; make it a String"
        end
      end
    end
  end
end

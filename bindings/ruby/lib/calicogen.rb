# frozen_string_literal: true

require_relative 'calicogen/answer'
require_relative 'calicogen/cli'
require_relative 'calicogen/client'
require_relative 'calicogen/diagnostic'
require_relative 'calicogen/errors'
require_relative 'calicogen/native'
require_relative 'calicogen/plain'
require_relative 'calicogen/version'

# Renders and checks Calico manifests.
#
# An inventory is a Hash, YAML text, or an Array of inventories and manifests, which merge in order.
# Every method that takes one also takes these options:
#
# - `release:` the Calico release to check against, such as `"3.31"`
# - `ignore:` codes of the rules to switch off
# - `secrets:` strings to keep out of diagnostics
#
# Warnings go to the block, or to `Kernel#warn` without one.
module Calicogen
  OPTIONS = %i[release ignore secrets].freeze
  private_constant :OPTIONS

  # Options are a trailing Hash, not keywords, so that an inventory can be written without braces.
  class << self
    # @return [Array<Hash>] the manifests
    # @raise [InvalidInventory]
    def render(inventory, options = {}, &on_warning)
      result('render', inventory, options, on_warning)
    end

    # @return [String] the manifests as one YAML stream, as `calicogen render` prints it
    # @raise [InvalidInventory]
    def to_yaml(inventory, options = {}, &on_warning)
      result('to_yaml', inventory, options, on_warning)
    end

    # @return [Array<Diagnostic>] every finding; empty when all is well
    def validate(inventory, options = {})
      ask('validate', inventory, options).diagnostics
    end

    # @return [Hash] the shortest inventory that renders these manifests
    # @raise [InvalidInventory]
    def import(manifests, options = {}, &on_warning)
      result('import', manifests, options, on_warning)
    end

    # @return [Array<String>] the container images that this inventory's cluster pulls
    # @raise [InvalidInventory]
    def images(inventory, options = {}, &on_warning)
      result('images', inventory, options, on_warning)
    end

    # @return [Symbol] `:native` or `:cli`
    def backend
      client.backend
    end

    # @param name [Symbol, nil] `:native`, `:cli`, or nil to choose as at the start
    # @raise [Error] if this Ruby cannot use that backend
    def backend=(name)
      @client = Client.for(name)
    end

    private

    def client
      @client ||= Client.for
    end

    def ask(operation, inventory, options)
      unknown = options.keys - OPTIONS
      raise ArgumentError, "unknown option #{unknown.first.inspect}; use one of #{OPTIONS}" unless unknown.empty?

      client.call(operation, options.merge(inventory: inventory))
    end

    def result(operation, inventory, options, on_warning)
      ask(operation, inventory, options).result! do |warning|
        on_warning ? on_warning.call(warning) : warn(warning.to_s)
      end
    end
  end
end

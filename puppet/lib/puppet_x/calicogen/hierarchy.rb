# frozen_string_literal: true

module PuppetX
  module Calicogen
    # What Puppet's own `lookup` does not tell: the value at each level, and the files of the levels.
    #
    # Puppet calls a merge strategy's `lookup` with Hiera's layers, then with the levels of each layer, and then with
    # the files of each level.
    module Hierarchy
      # Visits them all, and merges nothing.
      class EveryLevel < Puppet::Pops::MergeStrategy
        # @return [Symbol] the name under which `puppet lookup --explain` shows it
        def self.key
          :calicogen
        end

        def initialize
          super({})
          @found = []
        end

        # @return [Array] the values so far, the highest level first
        def lookup(variants, _invocation)
          variants.each do |variant|
            catch(:no_such_key) do
              value = visit(variant) { yield variant }
              # A layer or a level comes back here for its own parts, whose values are then in the list already.
              @found << value unless value.equal?(@found)
            end
          end
          @found.empty? ? throw(:no_such_key) : @found
        end

        # @return [String] how a backend of Hiera 3, which has levels of its own, is asked
        def configuration
          'first'
        end

        private

        def visit(_variant)
          yield
        end
      end

      # Takes the path of each file for its value, and so calls no backend.
      class EveryFile < EveryLevel
        private

        def visit(variant)
          return yield unless variant.nil? || variant.is_a?(Puppet::Pops::Lookup::ResolvedLocation)

          variant&.location.is_a?(Pathname) && variant.exist? ? variant.location.to_s : throw(:no_such_key)
        end
      end

      class << self
        # @return [Array, Sensitive, nil] a key's value at each level that has it, the highest first. It is Sensitive if
        #   `lookup_options` converts it so.
        def values(scope, key)
          search(scope, key, EveryLevel.new)
        end

        # @return [Array<String>] the data files of the catalog that is being compiled, the highest level first; none if
        #   it has not asked Hiera for anything
        def files
          compiler = Puppet.lookup(:global_scope) { nil }&.compiler
          return [] unless compiler.is_a?(Puppet::Parser::Compiler) && Puppet::Pops::Lookup::LookupAdapter.get(compiler)

          Array(search(node_scope(compiler), 'calicogen_files', EveryFile.new)).grep(String)
        rescue Puppet::Error
          # A broken hierarchy is no reason to withhold the findings.
          []
        end

        private

        # A hierarchy may name a variable that the node's definition sets.
        def node_scope(compiler)
          node = compiler.catalog.resources.find { |resource| resource.type == 'Node' }
          (node && compiler.topscope.class_scope(node.resource_type)) || compiler.topscope
        end

        def search(scope, key, strategy)
          invocation = Puppet::Pops::Lookup::Invocation.new(scope)
          catch(:no_such_key) { Puppet::Pops::Lookup.search_and_merge(key, invocation, strategy, false) }
        end
      end
    end
  end
end

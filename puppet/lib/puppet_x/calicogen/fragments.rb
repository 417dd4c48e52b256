# frozen_string_literal: true

require_relative 'places'

module PuppetX
  module Calicogen
    # Adds the fragments of one catalog to their inventories, once every class, defined type and collector is done.
    #
    # The compiler's validators are the only code that it runs at that moment, so this class acts as one.
    class Fragments < Puppet::Pops::Adaptable::Adapter
      SENSITIVE = Puppet::Pops::Types::PSensitiveType::Sensitive
      private_constant :SENSITIVE

      # Called by `adapt`, once for each compiler.
      def self.create_adapter(compiler)
        new(compiler.catalog).tap { |fragments| compiler.add_catalog_validator(fragments) }
      end

      def initialize(catalog)
        super()
        @catalog = catalog
        @waiting = []
      end

      # @param owner [Puppet::Parser::Resource] the class that passes its `inventory` to the resource of this title
      # @yieldparam inventory [Object] all that the `calicogen_inventory` will apply
      def when_added(title, owner, &block)
        @waiting << [title, owner, block]
      end

      # @return [Boolean] whether the compiler is to call {#validate} at this stage
      def validation_stage?(stage)
        stage == Puppet::Parser::Compiler::CatalogValidator::PRE_FINISH
      end

      # The compiler takes each validator for a class, and calls `new` on it.
      def new(_catalog)
        self
      end

      # Adds the fragments, and then calls the blocks that {#when_added} was given.
      def validate
        by_target = fragments.group_by { |fragment| fragment[:target] }
        by_target.each_value do |parts|
          inventory = target(parts.first)
          inventory[:inventory] = [inventory, *parts].flat_map { |each| documents(each) }
        end
        @waiting.each { |title, owner, block| yield_inventory(title, owner, by_target.fetch(title, []), &block) }
      end

      private

      def fragments
        all = @catalog.resources.select { |each| each.type == 'Calicogen::Fragment' && !each.virtual? }
        all.sort_by do |fragment|
          order = fragment[:order].to_s
          [order.match?(/\A\d+\z/) ? [0, order.to_i] : [1, order], fragment.title]
        end
      end

      def target(fragment)
        found = @catalog.resource('Calicogen_inventory', fragment[:target])
        return found if found && !found.virtual?

        message = "#{fragment.ref} is for Calicogen_inventory[#{fragment[:target]}], which is not in the catalog"
        raise Puppet::ParseError.new(message, fragment.file, fragment.line)
      end

      def yield_inventory(title, owner, parts)
        authors = [owner, *parts].flat_map { |resource| [resource] * documents(resource).length }
        Places.of_class(owner, authors) { yield @catalog.resource('Calicogen_inventory', title)[:inventory] }
      end

      def documents(resource)
        inventory = resource[:inventory]
        is_secret_list = inventory.is_a?(SENSITIVE) && inventory.unwrap.is_a?(Array)
        is_secret_list ? inventory.unwrap.map { |each| SENSITIVE.new(each) } : [inventory].flatten(1).compact
      end
    end
  end
end

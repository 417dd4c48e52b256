# frozen_string_literal: true

require_relative 'hierarchy'

module PuppetX
  module Calicogen
    # Where the values of a request may have been written: in Hiera's files, or else in the site's code.
    class Places
      MODULE = File.join(File.expand_path('../../..', __dir__), '')
      private_constant :MODULE

      # While the block runs, requests are about the inventory of this class.
      #
      # @param owner [Puppet::Parser::Resource] the class
      # @param authors [Array<Puppet::Parser::Resource>] the resource that gave each document of the inventory
      def self.of_class(owner, authors, &block)
        Puppet.override({ calicogen_class: [owner, authors] }, &block)
      end

      # @param fields [Hash{String => Object}] a request
      def initialize(fields)
        @hiera_files = Hierarchy.files
        @code_files = []
        owner, authors = Puppet.lookup(:calicogen_class) { nil }
        return unless owner

        documents = authors.map { |author| mark(author, 'inventory') }
        @marks = { 'inventory' => documents.one? ? documents.first : { 'parts' => documents },
                   'parameters' => { 'parts' => fields['class_parameters'].keys.map { |name| mark(owner, name) } } }
      end

      # @return [Hash{String => Object}] the further fields of the request
      def fields
        { 'hiera_files' => @hiera_files, 'places' => @marks&.merge('files' => @code_files) }
      end

      # @return [Boolean] whether no place is known
      def empty?
        @hiera_files.empty? && @code_files.empty?
      end

      # @return [Boolean] whether a finding has one of these places
      def include?(diagnostic)
        @hiera_files.include?(diagnostic.file) || @code_files.include?(diagnostic.file)
      end

      private

      # Where a parameter was written, in the form of the protocol's `places`. One that Hiera or a default has filled in
      # has no file.
      def mark(resource, name)
        parameter = resource.parameters[name.to_sym]
        file = parameter&.file
        return {} unless file && parameter.line && !file.start_with?(MODULE)

        @code_files |= [file]
        { 'at' => [@code_files.index(file), parameter.line, 1] }
      end
    end
  end
end

# frozen_string_literal: true

module Calicogen
  # One finding, with the fields that `calicogen validate -o json` prints. Those that do not apply are nil.
  class Diagnostic
    FIELDS = %w[severity code layer message help resource path file line column].freeze

    FIELDS.each { |field| define_method(field) { @fields[field] } }

    # @param fields [Hash{String => Object}] the fields by name
    # @param text [String] the finding as it is shown to people
    def initialize(fields, text)
      @fields = FIELDS.to_h { |field| [field, fields[field]] }.merge(fields.slice('labels')).freeze
      @text = text
    end

    # @return [Array<Hash>] other places that take part, each with `message`, `path`, `file`, `line` and `column`
    def labels
      @fields.fetch('labels', [])
    end

    # @return [Boolean] true for an error, false for a warning
    def error?
      severity == 'error'
    end

    # @param field [String, Symbol]
    def [](field)
      @fields[field.to_s]
    end

    # @return [Hash{String => Object}]
    def to_h
      @fields.dup
    end

    def to_json(*arguments)
      @fields.to_json(*arguments)
    end

    def to_s
      @text
    end

    def ==(other)
      other.is_a?(Diagnostic) && to_h == other.to_h
    end
    alias eql? ==

    def hash
      @fields.hash
    end
  end
end

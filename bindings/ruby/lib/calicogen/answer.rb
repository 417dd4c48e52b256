# frozen_string_literal: true

require 'json'

module Calicogen
  # The library's reply to one request.
  class Answer
    PROTOCOL = 1

    # @return [Object] what the operation returned
    attr_reader :result
    # @return [Array<Diagnostic>]
    attr_reader :diagnostics

    class << self
      # @param json [String]
      # @raise [Error] if the request could not run, or could not finish
      def parse(json)
        fields = envelope(json)
        diagnostics = fields['diagnostics'].zip(fields['messages']).map { |found, text| Diagnostic.new(found, text) }
        raise Error.new(fields['error'], result: fields['result'], diagnostics: diagnostics) if fields['error']

        new(fields['result'], diagnostics)
      end

      private

      def envelope(json)
        fields = JSON.parse(json, max_nesting: false)
        return fields if fields.is_a?(Hash) && fields['protocol'] == PROTOCOL

        raise Error, "the calicogen binary does not speak protocol #{PROTOCOL}; use version #{VERSION} of it"
      rescue JSON::ParserError
        # The parser's message quotes the text, which may hold a secret.
        raise Error, 'the calicogen binary did not answer in JSON', cause: nil
      end
    end

    def initialize(result, diagnostics)
      @result = result
      @diagnostics = diagnostics
    end

    # @yieldparam warning [Diagnostic]
    # @return [Object] the result
    # @raise [InvalidInventory] if any diagnostic is an error
    def result!(&on_warning)
      raise InvalidInventory.new(diagnostics, result: result) if diagnostics.any?(&:error?)

      diagnostics.each(&on_warning) if on_warning
      result
    end
  end
end

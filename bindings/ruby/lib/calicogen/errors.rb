# frozen_string_literal: true

module Calicogen
  # calicogen could not run, or could not finish. The base of every error that this library raises.
  class Error < StandardError
    # @return [Object, nil] what a run against a cluster wrote before it stopped, if anything
    attr_reader :result
    # @return [Array<Diagnostic>] every finding up to then, warnings included
    attr_reader :diagnostics

    def initialize(message = nil, result: nil, diagnostics: [])
      @result = result
      @diagnostics = diagnostics
      super(message)
    end
  end

  # The inventory has at least one error.
  class InvalidInventory < Error
    # @return [Array<Diagnostic>] every finding, at least one of them an error
    attr_reader :diagnostics

    def initialize(diagnostics, result: nil)
      super(diagnostics.select(&:error?).join("\n"), result: result, diagnostics: diagnostics)
    end
  end
end

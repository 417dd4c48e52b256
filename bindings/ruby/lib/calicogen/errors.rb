# frozen_string_literal: true

module Calicogen
  # calicogen could not run, or could not finish. The base of every error that this library raises.
  class Error < StandardError; end

  # The inventory has at least one error.
  class InvalidInventory < Error
    # @return [Array<Diagnostic>] every finding, warnings included
    attr_reader :diagnostics

    def initialize(diagnostics)
      @diagnostics = diagnostics
      super(diagnostics.select(&:error?).join("\n"))
    end
  end
end

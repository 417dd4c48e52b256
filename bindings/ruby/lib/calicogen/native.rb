# frozen_string_literal: true

require 'rbconfig'

module Calicogen
  # Sends requests to the Rust extension, in this process.
  module Native
    # This Ruby's extension within a folder of extensions. One that was built for another minor version loads
    # without complaint and then misreads Ruby's memory, so each version has a folder of its own.
    RELATIVE_PATH = File.join(RUBY_VERSION[/\A\d+\.\d+/], "calicogen_native.#{RbConfig::CONFIG['DLEXT']}")
    # Where the gem has it.
    PATH = File.join(__dir__, RELATIVE_PATH)

    class << self
      # @return [Boolean] whether this Ruby can use the extension; loads it on first use
      def available?
        # The Puppet module keeps the extension elsewhere, and loads it itself. `false` ignores a program's own
        # top-level class of that name.
        return true if Calicogen.const_defined?(:Extension, false)

        @available = load_extension if @available.nil?
        @available
      end

      def backend
        :native
      end

      # @param request [String] JSON
      # @return [String] JSON
      def call(request)
        Extension.call(request)
      end

      private

      def load_extension
        return false unless RUBY_ENGINE == 'ruby'

        require PATH
        true
      rescue LoadError
        # Missing, or built for another processor or C library.
        false
      end
    end
  end
end

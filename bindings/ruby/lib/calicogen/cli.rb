# frozen_string_literal: true

require 'English'

module Calicogen
  # Sends requests to `calicogen call`, one process for each.
  class Cli
    BUNDLED = File.expand_path('../../libexec/calicogen', __dir__)

    # @return [String] the binary named by CALICOGEN_BIN, else the gem's own, else a name to look up in PATH
    def self.default_binary
      chosen = ENV.fetch('CALICOGEN_BIN', '')
      return chosen unless chosen.empty?

      File.executable?(BUNDLED) ? BUNDLED : 'calicogen'
    end

    # @param binary [String, nil] a path, or a name to look up in PATH
    def initialize(binary = nil)
      @binary = binary
    end

    def backend
      :cli
    end

    # @param request [String] JSON
    # @return [String] JSON
    def call(request)
      binary = @binary || self.class.default_binary
      # Open3 loses both streams on Puppet Server's JRuby, and raises nothing.
      answer = IO.popen([binary, 'call'], 'r+b') { |pipe| exchange(pipe, request) }
      raise Error, "`#{binary} call` failed: #{$CHILD_STATUS}" unless $CHILD_STATUS.success?

      answer.force_encoding('UTF-8')
    rescue SystemCallError, IOError => e
      raise Error, "cannot run `#{binary}`: #{e.message}. Put the calicogen binary in PATH, or name it in CALICOGEN_BIN"
    end

    private

    # The command reads the whole request before it answers, so neither side can block the other.
    def exchange(pipe, request)
      begin
        pipe.write(request)
        pipe.close_write
      rescue Errno::EPIPE
        # The command ended early, and its exit status says more than the pipe does.
      end
      answer = pipe.read
    ensure
      # After a signal or a timeout, closing the pipe would wait for the command to finish its work.
      Process.kill('TERM', pipe.pid) unless answer
    end
  end
end

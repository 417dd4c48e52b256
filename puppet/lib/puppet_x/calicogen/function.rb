# frozen_string_literal: true

require_relative 'binary'
require_relative 'request'

module PuppetX
  module Calicogen
    # What every function of the module does: ask once, log the warnings, and fail the catalog on an error.
    #
    # Their signatures use no type alias: agents get no aliases, and a Deferred call runs there.
    module Function
      class << self
        # @param operation [String] an operation of the JSON protocol
        # @param fields [Hash{String => Object}] the request, and optionally the `binary` to run
        # @return [Object] the result, Sensitive if anything in the request was
        def result(operation, fields)
          request, answer = ask(operation, fields)
          request.sensitive? ? Puppet::Pops::Types::PSensitiveType::Sensitive.new(answer.result) : answer.result
        end

        # @return [Array<Hash>] the warnings
        def warnings(operation, fields)
          ask(operation, fields).last.diagnostics.map(&:to_h)
        end

        private

        def ask(operation, fields)
          request = Request.new(operation, fields.reject { |name, _| name == 'binary' })
          answer = request.send_to(client(fields['binary']))
          answer.result! { |warning| Puppet.warning("calicogen: #{warning}#{place}") }
          [request, answer]
        rescue ::Calicogen::Error => e
          # Puppet adds the place of the call.
          raise Puppet::Error, e.message
        end

        def client(binary)
          return ::Calicogen::Client.for(:cli) { binary } if binary

          ::Calicogen::Client.for { Binary.new.path }
        end

        def place
          file, line = Puppet::Pops::PuppetStack.top_of_stack
          " #{Puppet::Util::Errors.error_location(file, line)}".rstrip
        end
      end
    end
  end
end

# frozen_string_literal: true

require_relative 'binary'
require_relative 'places'
require_relative 'request'

module PuppetX
  module Calicogen
    # What every function of the module does: ask once, log the warnings, and fail the catalog on an error.
    #
    # Their signatures use no type alias: agents get no aliases, and a Deferred call runs there.
    module Function
      # The operations that can be told in which files their `inventory` was written.
      WITH_PLACES = %w[images import render to_yaml validate].freeze
      private_constant :WITH_PLACES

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
          client = client(fields['binary'])
          answer = request.send_to(client)
          # Reading Hiera's files takes time, so the request is sent again with them only if there is a finding.
          places = answer.diagnostics.any? && WITH_PLACES.include?(operation) ? Places.new(fields) : []
          answer = request.send_to(client, places.fields) unless places.empty?
          report(answer, places)
          [request, answer]
        rescue ::Calicogen::Error => e
          # Puppet adds the place of the call.
          raise Puppet::Error, e.message
        end

        # Only a finding that none of the `places` locates gets the file and line of the function's call.
        def report(answer, places)
          answer.result! { |found| Puppet.warning("calicogen: #{found}#{call_site unless places.include?(found)}") }
        rescue ::Calicogen::InvalidInventory => e
          first = e.diagnostics.find { |found| found.error? && places.include?(found) } or raise
          raise Puppet::PreformattedError.new(e.message, first.file, first.line, first.column)
        end

        def client(binary)
          return ::Calicogen::Client.for(:cli) { binary } if binary

          Binary.load_extension
          ::Calicogen::Client.for { Binary.new.path }
        end

        def call_site
          file, line = Puppet::Pops::PuppetStack.top_of_stack
          " #{Puppet::Util::Errors.error_location(file, line)}".rstrip
        end
      end
    end
  end
end

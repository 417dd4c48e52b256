# frozen_string_literal: true

require 'set'
require_relative 'binary'
require_relative 'request'

module PuppetX
  module Calicogen
    # Mixed into the module's providers. They always run the binary: the extension has no network code.
    module Provider
      private

      # @return [String] the resource's `binary` parameter if it has one, else the module's own
      def calicogen_binary
        @calicogen_binary ||= (resource[:binary] if resource.class.validattr?(:binary)) || Binary.new.path
      end

      # @return [Hash{String => Object}] these parameters of the resource, as request fields of the same names
      def parameters(*names)
        names.to_h { |name| [name.to_s, resource[name]] }
      end

      # Sends one request of the JSON protocol. Each warning is logged once for the resource.
      #
      # @return [Object] the result
      # @raise [Puppet::Error]
      def calicogen(operation, fields)
        @warned ||= Set.new
        client = ::Calicogen::Client.for(:cli) { calicogen_binary }
        Request.new(operation, fields).send_to(client).result! do |warning|
          resource.warning(warning.to_s) if @warned.add?(warning)
        end
      rescue ::Calicogen::Error => e
        raise Puppet::Error, e.message
      end
    end
  end
end

# frozen_string_literal: true

require 'digest'
require 'fileutils'
require 'rbconfig'
require_relative 'library'

module PuppetX
  module Calicogen
    # Finds the calicogen binary for the machine that this code runs on.
    #
    # The module carries it under `files/`, since pluginsync would send `lib/` to every node and drop the
    # execute bit. So an agent fetches it from its server on first use, and keeps it with its plugins.
    class Binary
      # @param environment [Puppet::Node::Environment]
      def initialize(environment = Puppet.lookup(:current_environment))
        @environment = environment
      end

      # @return [String] a path, or a name to look up in PATH
      def path
        chosen || from_server || in_module || 'calicogen'
      end

      private

      def chosen
        path = ENV.fetch('CALICOGEN_BIN', '')
        path unless path.empty?
      end

      def in_module
        path = @environment.module('calicogen')&.file(name)
        return path if path.nil? || File.executable?(path)

        raise ::Calicogen::Error, "#{path} lost its execute bit when the module was deployed; run `chmod +x` on it"
      end

      def from_server
        return unless Puppet.run_mode.agent?

        cached = File.join(Puppet[:vardir], 'calicogen', 'calicogen')
        refresh(cached)
        cached
      rescue Puppet::HTTP::HTTPError => e
        Puppet.info("Could not fetch the calicogen binary from the server: #{e.message}")
        # A run from a cached catalog has the plugins of its last contact, and needs the binary that goes with them.
        cached if File.executable?(cached)
      end

      def refresh(cached)
        server = Puppet.lookup(:http_session).route_to(:fileserver)
        location = { path: "/modules/calicogen/#{name}", environment: @environment.name.to_s }
        _, metadata = server.get_file_metadata(checksum_type: 'sha256', links: :follow, **location)
        return if File.executable?(cached) && metadata.checksum == "{sha256}#{Digest::SHA256.file(cached)}"

        FileUtils.mkdir_p(File.dirname(cached))
        Puppet::FileSystem.replace_file(cached, 0o755) do |file|
          file.binmode
          server.get_file_content(**location) { |chunk| file.write(chunk) }
        end
      end

      # The folders are named as `calicogen::platform` names them.
      def name
        system = RbConfig::CONFIG['host_os'][/\A[a-z]+/]
        processor = RbConfig::CONFIG['host_cpu'].sub('x86_64', 'amd64').sub('aarch64', 'arm64')
        "#{system}-#{processor}/calicogen"
      end
    end
  end
end

# frozen_string_literal: true

require 'digest'
require 'fileutils'
require 'rbconfig'
require_relative 'library'

module PuppetX
  module Calicogen
    # Finds the calicogen binary, and the Ruby extension, for the machine that this code runs on.
    #
    # The module carries both under `files/`, since pluginsync would send `lib/` to every node and drop the
    # execute bit. An agent that needs the binary fetches it from its server, and keeps it with its plugins.
    class Binary
      # Makes the gem's native backend available, where the module has an extension for this Ruby. A process can load
      # only one, so it looks only once.
      def self.load_extension
        return if @has_looked || RUBY_ENGINE != 'ruby' || ENV.fetch('CALICOGEN_BACKEND', '') == 'cli'

        @has_looked = true
        extension = new.extension
        require extension if extension
      rescue LoadError => e
        Puppet.debug("calicogen runs its binary, since the extension does not load: #{e.message}")
      end

      # @param environment [Puppet::Node::Environment]
      def initialize(environment = Puppet.lookup(:current_environment))
        @environment = environment
      end

      # @return [String]
      # @raise [Calicogen::Error] if there is none
      def path
        chosen || from_server || in_module || Puppet::Util.which('calicogen') or raise ::Calicogen::Error, missing
      end

      # @return [String, nil] the module's extension for this Ruby, if it has one
      def extension
        module_file(File.join(platform, ::Calicogen::Native::RELATIVE_PATH))
      end

      private

      def chosen
        path = ENV.fetch('CALICOGEN_BIN', '')
        path unless path.empty?
      end

      def in_module
        path = module_file(name)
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

      def missing
        "this copy of the module has no calicogen binary for #{platform}, and none is in PATH. Deploy the built " \
          'module (the branch `puppet-module`, or the tarball of `cargo xtask dist`), or put the binary in PATH'
      end

      def module_file(path)
        @environment.module('calicogen')&.file(path)
      end

      def name
        "#{platform}/calicogen"
      end

      # The folders are named as `calicogen::platform` names them.
      def platform
        system = RbConfig::CONFIG['host_os'][/\A[a-z]+/]
        processor = RbConfig::CONFIG['host_cpu'].sub('x86_64', 'amd64').sub('aarch64', 'arm64')
        "#{system}-#{processor}"
      end
    end
  end
end

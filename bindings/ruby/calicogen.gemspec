# frozen_string_literal: true

require_relative 'lib/calicogen/version'

Gem::Specification.new do |spec|
  spec.name = 'calicogen'
  spec.version = Calicogen::VERSION
  spec.summary = 'Renders and checks Calico manifests'
  spec.description = 'Turns a small inventory into Calico manifests, and says what the cluster would refuse.'
  spec.authors = ['The calicogen project']
  spec.license = 'Apache-2.0'
  spec.metadata['rubygems_mfa_required'] = 'true'
  spec.required_ruby_version = '>= 2.6'

  # `cargo xtask dist` puts the extension and the binary beside the Ruby code, so installing needs no compiler.
  spec.platform = Gem::Platform::CURRENT
  spec.files = Dir.glob(%w[lib/**/*.{rb,so,bundle} libexec/* sig/*.rbs LICENSE README.md], base: __dir__)
end

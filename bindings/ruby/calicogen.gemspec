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

  spec.files = Dir.glob(%w[lib/**/*.{rb,so,bundle} libexec/* sig/*.rbs LICENSE README.md], base: __dir__)
  # In a clone, Bundler runs this. `cargo xtask dist` takes it away, and packs what it has compiled itself.
  spec.extensions = ['extconf.rb']
end

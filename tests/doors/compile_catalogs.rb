# frozen_string_literal: true

# Compiles a catalog for each environment in one process, since starting Puppet takes longer than that.
# Reads the facts by environment, and prints the copy of the manifests or the error of each. Arguments are Puppet's.

require 'json'
require 'puppet'

Puppet.initialize_settings(ARGV)
Puppet.push_context(Puppet.base_context(Puppet.settings))

results = JSON.parse($stdin.read).to_h do |name, values|
  environment = Puppet.lookup(:environments).get!(name)
  certname = values.fetch('clientcert')
  facts = Puppet::Node::Facts.new(certname, values)
  node = Puppet::Node.new(certname, environment: environment, facts: facts, parameters: values)
  node.trusted_data = Puppet::Context::TrustedInformation.new('local', certname, {}).to_h
  catalog = Puppet.override(current_environment: environment) { Puppet::Parser::Compiler.compile(node) }
  [name, { manifests: catalog.resource('File', '/etc/kubernetes/calico-custom-resources.yaml')[:content] }]
rescue Puppet::Error => e
  [name, { error: e.message }]
end
puts JSON.generate(results)

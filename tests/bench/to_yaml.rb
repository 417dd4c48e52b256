# frozen_string_literal: true

# Times `Calicogen.to_yaml` against plain hashes and Ruby's own `to_yaml`, for an Installation and an APIServer.
#
#   ruby -I GEM/lib tests/bench/to_yaml.rb
#
# Prints the CPU seconds of one warm call of each as JSON: the medians of rounds that take turns.

require 'calicogen'
require 'json'
require 'yaml'

ROUNDS = 15
CALLS = 400

def with_calicogen
  pool = { 'cidr' => '172.16.0.0/16', 'block_size' => 26, 'encapsulation' => 'VXLANCrossSubnet',
           'nat_outgoing' => 'Enabled', 'node_selector' => 'all()' }
  Calicogen.to_yaml('installation' => { 'registry' => 'quay.io/', 'calico_network' => { 'ip_pools' => [pool] } },
                    'api_server' => {})
end

def manifest(kind, spec)
  { 'apiVersion' => 'operator.tigera.io/v1', 'kind' => kind, 'metadata' => { 'name' => 'default' }, 'spec' => spec }
end

def with_plain_hashes
  pool = { 'cidr' => '172.16.0.0/16', 'blockSize' => 26, 'encapsulation' => 'VXLANCrossSubnet',
           'natOutgoing' => 'Enabled', 'nodeSelector' => 'all()' }
  manifest('Installation', 'registry' => 'quay.io/', 'calicoNetwork' => { 'ipPools' => [pool] }).to_yaml +
    manifest('APIServer', {}).to_yaml
end

def seconds_per_call(name)
  started = Process.clock_gettime(Process::CLOCK_PROCESS_CPUTIME_ID)
  CALLS.times { send(name) }
  (Process.clock_gettime(Process::CLOCK_PROCESS_CPUTIME_ID) - started) / CALLS
end

# A child process's time would not be counted.
Calicogen.backend = :native

sides = %i[with_calicogen with_plain_hashes]
specs = sides.map { |side| YAML.load_stream(send(side)).map { |document| document.slice('kind', 'spec') } }
abort 'the two sides write different manifests' unless specs.uniq.one?

rounds = Array.new(ROUNDS) { sides.map { |side| seconds_per_call(side) } }
ours, peer = rounds.transpose.map { |times| times.sort[ROUNDS / 2] }
puts JSON.generate('calicogen' => ours, 'plain_hashes' => peer)

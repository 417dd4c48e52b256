# frozen_string_literal: true

require_relative '../spec_helper'

describe 'calicogen::nomad_host' do
  let(:text) { "hosts: {a: {address: 10.90.0.11, slot: 1}}\nnetworks: {web: {cidr: 192.168.3.0/24, slots: 8}}\n" }

  it "returns the host's files and networks" do
    result = subject.execute(text, 'a')
    conflist = result['files'].find { |file| file['path'] == '/opt/cni/config/web.conflist' }
    expect(conflist['content']).to include('"rangeStart": "192.168.3.34"')
    expect(result['host_networks']).to eq([{ 'name' => 'web', 'cidr' => '192.168.3.0/24', 'interface' => 'br5199537' }])
  end

  it 'merges a list in order, ignoring what is not set' do
    result = subject.execute([text, nil, { 'networks' => { 'web' => { 'vni' => 7, 'cidr' => nil } } }], 'a')
    expect(result['host_networks'].first).to include('cidr' => '192.168.3.0/24', 'interface' => 'br7')
  end

  it { is_expected.to run.with_params(text, 'b').and_raise_error(Puppet::Error, /no host `b`/) }
end

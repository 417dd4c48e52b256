# frozen_string_literal: true

require_relative '../spec_helper'

describe 'calicogen::installation' do
  def pool(settings)
    { 'calico_network' => { 'ip_pools' => [{ 'cidr' => '10.244.0.0/16' }.merge(settings)] } }
  end

  it 'returns one hash' do
    expect(subject.execute(pool('block_size' => 24))).to include(
      'kind' => 'Installation',
      'spec' => { 'calicoNetwork' => { 'ipPools' => [{ 'cidr' => '10.244.0.0/16', 'blockSize' => 24 }] } }
    )
  end

  it { is_expected.to run.with_params(pool('block_size' => 999)).and_raise_error(Puppet::Error, /block_size/) }
  it { is_expected.to run.with_params('calico_network' => { 'mtu' => -5 }).and_raise_error(Puppet::Error, /mtu/) }
  it { is_expected.to run.with_params('name' => 'prod').and_raise_error(Puppet::Error, /default/) }
end

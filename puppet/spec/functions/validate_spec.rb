# frozen_string_literal: true

require_relative '../spec_helper'

describe 'calicogen::validate' do
  def pool(name, cidr)
    { 'apiVersion' => 'projectcalico.org/v3', 'kind' => 'IPPool', 'metadata' => { 'name' => name },
      'spec' => { 'cidr' => cidr } }
  end

  it { is_expected.to run.with_params([pool('a', '10.1.0.0/16'), pool('b', '10.2.0.0/16')]).and_return([]) }
  it { is_expected.to run.with_params(pool('a', 'banana').to_yaml).and_raise_error(Puppet::Error, /:7:9: spec.cidr/) }

  it 'checks manifests against each other' do
    expect(subject).to run.with_params([pool('a', '10.1.0.0/16'), pool('b', '10.1.2.0/24')])
                          .and_raise_error(Puppet::Error, /overlap/)
  end

  it 'logs the warnings and returns them' do
    expect(Puppet).to receive(:warning).with(/installation\.registry/)
    doubtful = { 'installation' => { 'registry' => 'a.example/', 'spec' => { 'registry' => 'b.example/' } } }
    expect(subject.execute(doubtful)).to match [include('severity' => 'warning', 'path' => 'installation.registry')]
  end
end

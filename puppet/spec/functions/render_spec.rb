# frozen_string_literal: true

require_relative '../spec_helper'

describe 'calicogen::render' do
  let(:inventory) { { 'installation' => { 'calico_network' => { 'mtu' => 1440 } }, 'api_server' => {} } }

  it 'returns the manifests' do
    expect(subject.execute(inventory).map { |manifest| manifest['kind'] }).to eq %w[Installation APIServer]
  end

  it 'merges a list in order' do
    manifests = subject.execute([inventory, 'installation: {calico_network: {mtu: 1400}}'])
    expect(manifests.dig(0, 'spec', 'calicoNetwork', 'mtu')).to eq 1400
  end

  it 'takes undef as not set' do
    expect(subject.execute('installation' => { 'registry' => nil }).dig(0, 'spec')).to eq({})
  end

  it 'names the key of every fault' do
    expect(subject).to run.with_params('installation' => { 'variant' => 'Pro', 'regestry' => 'a/' })
                          .and_raise_error(Puppet::Error, /(?=.*installation\.variant)(?=.*installation\.regestry)/m)
  end

  it 'checks against the release in the options' do
    expect(subject).to run.with_params({ 'goldmane' => {} }, { 'release' => '3.29' })
                          .and_raise_error(Puppet::Error, /3\.30/)
  end

  it 'takes one rule to ignore without a list' do
    doubtful = { 'installation' => { 'calico_network' => { 'mtu' => 1 } } }
    expect(Puppet).not_to receive(:warning)
    expect(subject.execute(doubtful, 'ignore' => 'mtu-out-of-range').length).to eq 1
  end

  it 'runs the binary in the options' do
    expect(subject).to run.with_params(inventory, { 'binary' => '/missing/calicogen' })
                          .and_raise_error(Puppet::Error, %r{cannot run `/missing/calicogen`})
  end

  it 'looks for the extension only in its first call' do
    subject.execute(inventory)
    expect_any_instance_of(PuppetX::Calicogen::Binary).not_to receive(:extension)
    subject.execute(inventory)
  end

  context 'with a Sensitive value' do
    it 'uses the value and wraps the result' do
      result = subject.execute('api_server' => { 'annotations' => { 'token' => sensitive('hunter2') } })
      expect(result.to_s).not_to include('hunter2')
      expect(result.unwrap.dig(0, 'metadata', 'annotations')).to eq('token' => 'hunter2')
    end

    {
      'a value' => ->(wrap) { { 'installation' => { 'variant' => wrap['hunter2'] } } },
      'a section' => ->(wrap) { { 'installation' => wrap[{ 'variant' => 'hunter2' }] } },
      'YAML text' => ->(wrap) { wrap["installation:\n  variant: hunter2\n"] }
    }.each do |what, build|
      it "keeps #{what} out of the error" do
        expect { subject.execute(build[method(:sensitive)]) }.to raise_error(Puppet::Error) do |error|
          expect(error.full_message).not_to include('hunter2')
        end
        expect { subject.execute(build[:itself.to_proc]) }.to raise_error(Puppet::Error, /hunter2/)
      end
    end
  end
end

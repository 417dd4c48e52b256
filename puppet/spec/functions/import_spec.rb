# frozen_string_literal: true

require_relative '../spec_helper'

describe 'calicogen::import' do
  it 'returns the inventory' do
    expect(subject).to run.with_params(<<~YAML).and_return('installation' => { 'calico_network' => { 'mtu' => 1440 } })
      apiVersion: operator.tigera.io/v1
      kind: Installation
      metadata: {name: default}
      spec: {calicoNetwork: {mtu: 1440}}
    YAML
  end
end

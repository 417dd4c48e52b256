# frozen_string_literal: true

require_relative '../spec_helper'

describe 'calicogen::images' do
  it "lists the images in the inventory's registry, the operator's included" do
    expect(subject.execute('version' => '3.29.2', 'installation' => { 'registry' => 'mirror.example/' }))
      .to include('mirror.example/calico/node:v3.29.2', 'mirror.example/tigera/operator:v1.36.5')
  end
end

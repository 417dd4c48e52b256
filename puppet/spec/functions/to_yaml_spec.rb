# frozen_string_literal: true

require_relative '../spec_helper'

describe 'calicogen::to_yaml' do
  it 'returns one YAML stream' do
    yaml = subject.execute('installation' => {}, 'api_server' => true)
    expect(YAML.load_stream(yaml).map { |manifest| manifest['kind'] }).to eq %w[Installation APIServer]
  end

  it 'is Sensitive if the inventory is' do
    expect(subject.execute(sensitive('api_server' => {})).unwrap).to eq subject.execute('api_server' => {})
  end
end

# frozen_string_literal: true

require_relative 'spec_helper'

RSpec.describe Calicogen::Native do
  let(:inventory) { { 'api_server' => { 'annotations' => { 'site' => 'Zürich' } } } }

  before { Calicogen.backend = :native }

  it 'survives a collection at every allocation' do
    expected = [Calicogen.to_yaml(inventory), Calicogen.validate('nope' => {})]
    begin
      GC.stress = true
      stressed = [Calicogen.to_yaml(inventory), Calicogen.validate('nope' => {})]
    ensure
      GC.stress = false
    end
    expect(stressed).to eq expected
  end

  it 'survives compaction' do
    expected = Calicogen.render(inventory)
    GC.compact
    expect(Calicogen.render(inventory)).to eq expected
  end

  it 'works in a child forked after a call' do
    expected = Calicogen.render(inventory)
    _, status = Process.wait2(fork { exit!(Calicogen.render(inventory) == expected) })
    expect(status).to be_success
  end

  it 'answers text that is no request, and raises for what is no text' do
    expect(JSON.parse(described_class.call('{'))).to include('ok' => false)
    expect { described_class.call(nil) }.to raise_error(TypeError)
  end
end

# frozen_string_literal: true

require_relative '../spec_helper'

describe 'calicogen::api_server' do
  it 'needs no settings' do
    expect(subject).to run.with_params.and_return(
      'apiVersion' => 'operator.tigera.io/v1', 'kind' => 'APIServer',
      'metadata' => { 'name' => 'default', 'labels' => { 'name' => 'default' } }, 'spec' => {}
    )
  end

  it { is_expected.to run.with_params('name' => 'api').and_raise_error(Puppet::Error, /default/) }
end

# frozen_string_literal: true

require_relative '../spec_helper'

describe 'calicogen' do
  context 'with a source' do
    let(:params) { { binary: '/opt/bin/calicogen', source: '/srv/calicogen' } }

    it { is_expected.to contain_file('/opt/bin/calicogen').with(source: '/srv/calicogen', mode: '0755') }
  end

  context 'on a platform that the module has no binary for' do
    let(:facts) { { os: { 'hardware' => 's390x' } } }

    it { is_expected.to have_file_resource_count(0) }
  end
end

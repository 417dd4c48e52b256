# frozen_string_literal: true

require_relative '../spec_helper'

describe 'calicogen::platform' do
  { 'x86_64' => 'linux-amd64', 'aarch64' => 'linux-arm64' }.each do |hardware, platform|
    context "on #{hardware}" do
      let(:facts) { { os: { 'hardware' => hardware } } }

      it { is_expected.to run.with_params.and_return(platform) }
    end
  end
end

# frozen_string_literal: true

require_relative '../spec_helper'

describe 'node.example.com', type: :host do
  examples = Dir[File.join(__dir__, '../../examples/{install,policies}.pp')].to_h { |path| [path, File.read(path)] }
  examples['README.md'] = File.read(File.join(__dir__, '../../README.md'))[/```puppet\n(.*?)```/m, 1]

  examples.each do |path, code|
    context "with #{File.basename(path)}" do
      let(:pre_condition) { code }

      it { is_expected.to compile.with_all_deps }
    end
  end
end

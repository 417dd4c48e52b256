# frozen_string_literal: true

require_relative 'spec_helper'

RSpec.describe 'README.md' do
  it 'shows what its example really returns' do
    example = File.read(File.join(__dir__, '../README.md'))[/```ruby\n(.*?)```/m, 1]
    checked = example.gsub(/^(.+) # => (.+)$/, 'expect(\1).to eq(\2)')
    expect { instance_eval(checked) }.to output(/kind: Installation/).to_stdout
  end
end
